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
func learnNoise(rows []*series, slownessFor func(*series) *slowness) noise {
	usual := noise{usualDispersion}
	var dispersions []float64
	var freedom float64
	for _, s := range rows {
		x := slownessFor(s)
		if x == nil || s.isOneSided() {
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
	if s.runs() == 2 {
		return unseenDispersion/s.samples + unseenDrift*unseenDrift
	}
	return n.dispersion/s.samples + drift*drift
}

// A fit is of log cost = level + slope*slowness + change*[head].
type fit struct {
	slope, scatter    float64 // the latter of slowness
	residual, freedom float64
}

// fit draws the slope towards 1 as far as the runs leave it open. The gauge's
// own error tells nothing of the slope, and would draw it towards 0.
func (n noise) fit(s *series, x *slowness) fit {
	all := s.unpaired() // the machine's speed differs most between pairs
	xx, pull := all.scatter(x.logs, x.logs), n.variance(s)/(slopeSpread*slopeSpread)
	var gaugeError float64
	if s.paired { // else the sides' speeds differ mostly by the machine, not by the program
		gaugeError = min(x.variance*all.freedom(), xx)
	}
	slope := (all.scatter(x.logs, s.logs) + gaugeError + pull) / (xx + pull)
	inDesign := s.scatter(x.logs, x.logs)
	residual := s.scatter(s.logs, s.logs) - 2*slope*s.scatter(x.logs, s.logs) + slope*slope*inDesign
	return fit{slope, xx, max(residual, 0), s.freedom() - inDesign/(xx+pull)}
}

// estimate returns a row's change with the machine's slowness taken out.
func (n noise) estimate(s *series, x *slowness) estimate {
	f, slower := n.fit(s, x), s.shift(x.logs)
	variance := max((poolWeight*n.variance(s)+f.residual)/(poolWeight+f.freedom), 1/s.samples)
	slopeVariance := min(1/(f.scatter/variance+1/(slopeSpread*slopeSpread)), slopeBound*slopeBound)
	e := estimate{
		change:  s.shift(s.logs) - f.slope*slower,
		stdErr:  math.Sqrt(s.shiftVariance(variance) + slopeVariance*slower*slower),
		freedom: poolWeight + f.freedom,
	}
	if s.runs() == 2 { // all is assumed, and with caution
		e.freedom = math.Inf(1)
	}
	e.freedom = max(e.freedom, leastFreedom)
	return e
}

// rawEstimate returns a change as measured, the machine's speed included.
func rawEstimate(s *series) estimate { return rawEstimateWithMinVariance(s, 1/s.samples) }

// rawEstimateWithMinVariance is rawEstimate for a series whose variance is at least so much.
func rawEstimateWithMinVariance(s *series, leastVariance float64) estimate {
	freedom := s.freedom()
	variance := max(s.scatter(s.logs, s.logs)/max(freedom, 1), leastVariance)
	e := estimate{s.shift(s.logs), math.Sqrt(s.shiftVariance(variance)), freedom}
	if freedom < 2 { // too few runs to tell how steady the machine is
		variance = max(variance, speedSpread*speedSpread+usualDispersion/s.samples)
		e.stdErr, e.freedom = math.Sqrt(s.shiftVariance(variance)), math.Inf(1)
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
