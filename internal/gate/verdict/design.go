package verdict

// A design says how a value for each run, the base's first, divides into sides and pairs.
type design struct {
	bases, heads int
	paired       bool
}

func newDesign(bases, heads int, paired bool) design {
	return design{bases, heads, paired && bases > 1} // one pair gives no estimate of the variance
}

func (d design) runs() int { return d.bases + d.heads }

func (d design) unpaired() design { return design{d.bases, d.heads, false} }

// meanDiff returns how far the head's mean is above the base's.
func (d design) meanDiff(values []float64) float64 {
	return mean(values[d.bases:]) - mean(values[:d.bases])
}

// sumOfProducts returns the sum of the products of a's and b's residuals: what is left
// of each value without the mean of its side and, in pairs, that of its pair.
func (d design) sumOfProducts(a, b []float64) (sum float64) {
	if d.paired {
		diffA, diffB := d.meanDiff(a), d.meanDiff(b)
		for base := range d.bases {
			head := d.bases + base
			sum += (a[head] - a[base] - diffA) * (b[head] - b[base] - diffB) / 2
		}
		return sum
	}
	for _, side := range [][2]int{{0, d.bases}, {d.bases, d.runs()}} {
		a, b := a[side[0]:side[1]], b[side[0]:side[1]]
		centreA, centreB := mean(a), mean(b)
		for i := range a {
			sum += (a[i] - centreA) * (b[i] - centreB)
		}
	}
	return sum
}

// df returns the degrees of freedom of those residuals.
func (d design) df() float64 {
	if d.paired {
		return float64(d.bases - 1)
	}
	return float64(d.runs() - 2)
}

// meanDiffVariance turns the variance of a run into that of the difference of the means.
func (d design) meanDiffVariance(variance float64) float64 {
	return variance * (1/float64(d.bases) + 1/float64(d.heads))
}
