package verdict

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// An estimate is the logarithm of a row's cost in the head over that in the base.
type estimate struct {
	change, stdErr float64
	df             float64 // the degrees of freedom of stdErr
}

// The priors of the noise model, which matter most when there are few runs.
const (
	// priorDispersion is a row's variance over the Poisson variance of its
	// sample count, and priorDispersionDF the degrees of freedom that this is worth.
	priorDispersion   = 3
	priorDispersionDF = 8
	// drift is the part of a row's standard deviation that more samples don't shrink.
	drift = 0.015
	// With one run a side the noise can't be estimated, so these are assumed.
	singleRunDispersion, singleRunDrift = 5, 0.04
	// slopeStdDev is the standard deviation, around 1, of a row's sensitivity to the
	// machine's speed: memory-bound and compute-bound code slow down differently.
	slopeStdDev = 0.45
	// Slopes stay between about 0 and 2, so their error has no long tail: it is
	// within three times maxSlopeStdErr.
	maxSlopeStdErr = 0.33
	// minDF keeps the t distribution's tails from hiding every change when a side has two or three runs.
	minDF = 8
	// pooledDF is the degrees of freedom that the other rows' noise is worth to a row.
	pooledDF = 4
	// speedStdDev is the standard deviation of the machine's speed, on a shared one.
	speedStdDev = 0.14
)

// noise is the overdispersion that all rows are taken to share.
type noise struct{ dispersion float64 }

// estimateNoise pools the rows' residuals.
func estimateNoise(rows []*series, slownessFor func(*series) *slowness) noise {
	prior := noise{priorDispersion}
	var dispersions []float64
	var df float64
	for _, s := range rows {
		x := slownessFor(s)
		if x == nil || s.isNewOrVanished() {
			continue
		}
		if f := prior.fit(s, x); f.df > 0.5 {
			// The median of a chi-squared variable is below its mean, by about this much.
			root := 1 - 2/(9*f.df)
			dispersions = append(dispersions, f.residual/f.df*s.samples/(root*root*root))
			df += f.df
		}
	}
	if len(dispersions) == 0 {
		return prior
	}
	return noise{max(1, (median(dispersions)*df+priorDispersion*priorDispersionDF)/(df+priorDispersionDF))}
}

// variance returns the variance of a row's logarithm that its size leads one to expect.
func (n noise) variance(s *series) float64 {
	if s.runs() == 2 {
		return singleRunDispersion/s.samples + singleRunDrift*singleRunDrift
	}
	return n.dispersion/s.samples + drift*drift
}

// A fit is of log cost = level + slope*slowness + change*[head].
type fit struct {
	slope        float64
	sumOfSquares float64 // of the slowness
	residual, df float64
}

// fit shrinks the slope towards its prior of 1. It corrects for the error in the
// slowness, which would bias the slope towards 0 (regression dilution).
func (n noise) fit(s *series, x *slowness) fit {
	all := s.unpaired() // the machine's speed differs most between pairs
	xx, shrinkage := all.sumOfProducts(x.logs, x.logs), n.variance(s)/(slopeStdDev*slopeStdDev)
	var slownessError float64
	if s.paired { // else the sides' speeds differ mostly by the machine, not by the program
		slownessError = min(x.variance*all.df(), xx)
	}
	slope := (all.sumOfProducts(x.logs, s.logs) + slownessError + shrinkage) / (xx + shrinkage)
	inDesign := s.sumOfProducts(x.logs, x.logs)
	residual := s.sumOfProducts(s.logs, s.logs) - 2*slope*s.sumOfProducts(x.logs, s.logs) + slope*slope*inDesign
	return fit{slope, xx, max(residual, 0), s.df() - inDesign/(xx+shrinkage)}
}

// estimate returns a row's change with the machine's slowness taken out.
func (n noise) estimate(s *series, x *slowness) estimate {
	f, slower := n.fit(s, x), s.meanDiff(x.logs)
	variance := max((pooledDF*n.variance(s)+f.residual)/(pooledDF+f.df), 1/s.samples)
	slopeVariance := min(1/(f.sumOfSquares/variance+1/(slopeStdDev*slopeStdDev)), maxSlopeStdErr*maxSlopeStdErr)
	e := estimate{
		change: s.meanDiff(s.logs) - f.slope*slower,
		stdErr: math.Sqrt(s.meanDiffVariance(variance) + slopeVariance*slower*slower),
		df:     pooledDF + f.df,
	}
	if s.runs() == 2 { // the variance is an assumed upper bound, not an estimate
		e.df = math.Inf(1)
	}
	e.df = max(e.df, minDF)
	return e
}

// unadjustedEstimate returns a change as measured, the machine's speed included.
func unadjustedEstimate(s *series) estimate { return unadjustedEstimateWithFloor(s, 1/s.samples) }

// unadjustedEstimateWithFloor is unadjustedEstimate with a given floor for the variance.
func unadjustedEstimateWithFloor(s *series, minVariance float64) estimate {
	df := s.df()
	variance := max(s.sumOfProducts(s.logs, s.logs)/max(df, 1), minVariance)
	e := estimate{s.meanDiff(s.logs), math.Sqrt(s.meanDiffVariance(variance)), df}
	if df < 2 { // too few runs to tell how steady the machine is
		variance = max(variance, speedStdDev*speedStdDev+priorDispersion/s.samples)
		e.stdErr, e.df = math.Sqrt(s.meanDiffVariance(variance)), math.Inf(1)
	}
	return e
}

// quantiles caches quantiles of Student's t, which are slow to compute.
type quantiles map[[2]float64]float64

// margin returns the change that noise alone exceeds with the given chance.
func (q quantiles) margin(e estimate, alpha float64) float64 {
	df, alpha := math.Round(e.df), min(max(alpha, 1e-15), 0.5)
	t, known := q[[2]float64{df, alpha}]
	if !known {
		t = math.Sqrt2 * math.Erfcinv(2*alpha)
		if !math.IsInf(df, 1) {
			x := mathext.InvRegIncBeta(df/2, 0.5, 2*alpha)
			t = math.Sqrt(df * (1 - x) / x)
		}
		q[[2]float64{df, alpha}] = t
	}
	return t * e.stdErr
}
