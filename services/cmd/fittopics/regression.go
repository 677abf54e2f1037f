package main

import (
	"errors"
	"math"
	"slices"
)

// sample is one gap between turns, and whether the topic changed there.
type sample struct {
	features []float64
	changed  bool
}

// penalty keeps a signal that is seldom seen from getting a large weight. Weights come in pairs,
// one for each register. Half of size times each weight's square is added to the loss, and half of
// difference times the square of each pair's difference.
type penalty struct{ size, difference float64 }

// regress returns the n weights that minimise the logistic loss plus the penalty, by Newton's method.
// With a positive size there is only one minimum.
func regress(samples []sample, n int, p penalty) ([]float64, error) {
	const maxSteps, tolerance = 100, 1e-8

	weights := make([]float64, n)
	for range maxSteps {
		gradient, hessian := derivatives(samples, weights, p)
		step := solve(hessian, gradient)
		longest := max(slices.Max(step), -slices.Min(step))
		if longest < tolerance {
			return weights, nil
		}
		// Far from the minimum a whole step can overshoot, so no weight moves by more than 1.
		for i := range weights {
			weights[i] -= step[i] / max(1, longest)
		}
	}
	return nil, errors.New("the fit did not converge: raise -penalty")
}

func derivatives(samples []sample, weights []float64, p penalty) (gradient []float64, hessian [][]float64) {
	n := len(weights)
	gradient, hessian = make([]float64, n), make([][]float64, n)
	for i := range n {
		partner := i ^ 1
		gradient[i] = p.size*weights[i] + p.difference*(weights[i]-weights[partner])
		hessian[i] = make([]float64, n)
		hessian[i][i] = p.size + p.difference
		hessian[i][partner] = -p.difference
	}

	for _, s := range samples {
		chance := logistic(dot(s.features, weights))
		miss := chance
		if s.changed {
			miss--
		}
		for i, x := range s.features {
			if x == 0 {
				continue // Most are.
			}
			gradient[i] += miss * x
			for j, y := range s.features {
				hessian[i][j] += chance * (1 - chance) * x * y
			}
		}
	}
	return gradient, hessian
}

// solve returns the x for which ax = b, and overwrites both. As a is positive definite, Gaussian
// elimination needs no pivoting.
func solve(a [][]float64, b []float64) []float64 {
	n := len(b)
	for i := range n {
		for row := i + 1; row < n; row++ {
			factor := a[row][i] / a[i][i]
			for column := i; column < n; column++ {
				a[row][column] -= factor * a[i][column]
			}
			b[row] -= factor * b[i]
		}
	}
	x := make([]float64, n)
	for i := n - 1; i >= 0; i-- {
		x[i] = (b[i] - dot(a[i][i+1:], x[i+1:])) / a[i][i]
	}
	return x
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
