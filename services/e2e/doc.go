// Package e2e tests Weft's promises through the real binary, as its users meet them.
package e2e
