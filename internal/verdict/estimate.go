package verdict

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// An estimate is the logarithm of a row's cost in the head over that in the base.
type estimate struct {
	change, stdErr float64
	freedom        float64 // the degrees of freedom of stdErr
}

// What is assumed before the runs say otherwise. Few runs say little.
const (
	// usualDispersion is a row's variance over that of a mere count of its
	// samples, and usualDispersionWeight the degrees of freedom that this is worth.
	usualDispersion       = 3
	usualDispersionWeight = 8
	// drift is the part of a row's standard deviation that more samples don't shrink.
	drift = 0.015
	// With one run a side no noise can be seen, and these stand in.
	unseenDispersion, unseenDrift = 5, 0.04
	// slopeSpread is the standard deviation, around 1, of how strongly rows feel
	// the machine's speed: waiting for memory and computing slow down differently.
	slopeSpread = 0.45
	// Slopes stay between about 0 and 2, so their error has no long tail: it is
	// within three times slopeBound.
	slopeBound = 0.33
	// leastFreedom keeps the tails of two or three runs a side from hiding everything.
	leastFreedom = 8
	// poolWeight is the degrees of freedom that the other rows' noise is worth to a row.
	poolWeight = 4
	// speedSpread is the standard deviation of the machine's speed, on a shared one.
	speedSpread = 0.14
)

// noise is what all rows have in common.
type noise struct{ dispersion float64 }

// learnNoise pools the rows' residuals.
func learnNoise(rows []*series, slowness func(*series) []float64) noise {
	usual := noise{usualDispersion}
	var dispersions []float64
	var freedom float64
	for _, s := range rows {
		x := slowness(s)
		if x == nil || s.isNewOrVanished() {
			continue
		}
		if f := usual.fit(s, x); f.freedom > 0.5 {
			// The median of a chi-squared variable is below its mean, by about this much.
			root := 1 - 2/(9*f.freedom)
			dispersions = append(dispersions, f.residual/f.freedom*s.samples/(root*root*root))
			freedom += f.freedom
		}
	}
	if len(dispersions) == 0 {
		return usual
	}
	return noise{max(1, (median(dispersions)*freedom+usualDispersion*usualDispersionWeight)/(freedom+usualDispersionWeight))}
}

// variance returns the variance of a row's logarithm that its size leads one to expect.
func (n noise) variance(s *series) float64 {
	if len(s.logs) == 2 {
		return unseenDispersion/s.samples + unseenDrift*unseenDrift
	}
	return n.dispersion/s.samples + drift*drift
}

// A fit is of log cost = level + slope*slowness + change*[head].
type fit struct {
	slope, scatter    float64 // the latter of slowness
	residual, freedom float64
}

// fit draws the slope towards 1 as far as the runs leave it open.
func (n noise) fit(s *series, slowness []float64) fit {
	xx, xy, yy := scatter(slowness, slowness, s.split), scatter(slowness, s.logs, s.split), scatter(s.logs, s.logs, s.split)
	pull := n.variance(s) / (slopeSpread * slopeSpread)
	slope := (xy + pull) / (xx + pull)
	return fit{slope, xx, max(yy-2*slope*xy+slope*slope*xx, 0), float64(len(s.logs)-2) - xx/(xx+pull)}
}

// estimate returns a row's change with the machine's slowness taken out.
func (n noise) estimate(s *series, slowness []float64) estimate {
	f, slower := n.fit(s, slowness), shift(slowness, s.split)
	variance := max((poolWeight*n.variance(s)+f.residual)/(poolWeight+f.freedom), 1/s.samples)
	slopeVariance := min(1/(f.scatter/variance+1/(slopeSpread*slopeSpread)), slopeBound*slopeBound)
	e := estimate{
		change:  shift(s.logs, s.split) - f.slope*slower,
		stdErr:  math.Sqrt(variance*s.sidesFactor() + slopeVariance*slower*slower),
		freedom: poolWeight + f.freedom,
	}
	if len(s.logs) == 2 { // all is assumed, and with caution
		e.freedom = math.Inf(1)
	}
	e.freedom = max(e.freedom, leastFreedom)
	return e
}

// sidesFactor turns the variance of a run into that of the difference of the sides' means.
func (s *series) sidesFactor() float64 {
	return 1/float64(s.split) + 1/float64(len(s.logs)-s.split)
}

// estimateAlone returns a change as measured, the machine's speed included.
func estimateAlone(s *series) estimate {
	freedom := float64(len(s.logs) - 2)
	variance := max(scatter(s.logs, s.logs, s.split)/max(freedom, 1), 1/s.samples)
	e := estimate{shift(s.logs, s.split), math.Sqrt(variance * s.sidesFactor()), freedom}
	if freedom < 2 { // too few runs to tell how steady the machine is
		variance = max(variance, speedSpread*speedSpread+usualDispersion/s.samples)
		e.stdErr, e.freedom = math.Sqrt(variance*s.sidesFactor()), math.Inf(1)
	}
	return e
}

// quantiles remembers values of Student's t, which are slow to compute.
type quantiles map[[2]float64]float64

// margin returns the change that noise alone exceeds with the given chance.
func (q quantiles) margin(e estimate, chance float64) float64 {
	freedom, chance := math.Round(e.freedom), min(max(chance, 1e-15), 0.5)
	t, known := q[[2]float64{freedom, chance}]
	if !known {
		t = math.Sqrt2 * math.Erfcinv(2*chance)
		if !math.IsInf(freedom, 1) {
			x := mathext.InvRegIncBeta(freedom/2, 0.5, 2*chance)
			t = math.Sqrt(freedom * (1 - x) / x)
		}
		q[[2]float64{freedom, chance}] = t
	}
	return t * e.stdErr
}
