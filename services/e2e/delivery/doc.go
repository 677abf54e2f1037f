// Package delivery tests, through the real binary, the ways of subscribing that miss nothing.
package delivery
