package diff

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/perfrep/perfrep/internal/verdict"
)

// jsonVersion changes only if a field is removed or changes its meaning.
const jsonVersion = 1

type jsonResult struct {
	Version  int          `json:"version"`
	Verdict  Verdict      `json:"verdict"`
	Summary  string       `json:"summary"`
	Base     []string     `json:"base"`
	Head     []string     `json:"head"`
	Keys     []string     `json:"keys"`
	Children bool         `json:"children"`
	Events   []jsonEvent  `json:"events"`
	Budgets  []jsonBudget `json:"budgets"`
	Doubts   []string     `json:"doubts"`
	Notes    []string     `json:"notes"`
}

type jsonEvent struct {
	Event string    `json:"event"`
	Unit  Unit      `json:"unit"`
	Total jsonRow   `json:"total"`
	Rows  []jsonRow `json:"rows"`
}

type jsonRow struct {
	Key         map[string]string `json:"key,omitempty"`
	Outcome     string            `json:"outcome"`
	New         bool              `json:"new,omitempty"`
	Vanished    bool              `json:"vanished,omitempty"`
	Before      float64           `json:"before"`
	After       float64           `json:"after"`
	ShareBefore *float64          `json:"share_before_percent"`
	ShareAfter  *float64          `json:"share_after_percent"`
	Change      *float64          `json:"change_percent"`
	Low         *float64          `json:"low_percent"`
	High        *float64          `json:"high_percent"`
	Detectable  *float64          `json:"detectable_percent"`
}

type jsonBudget struct {
	Glob     string   `json:"glob"`
	Event    string   `json:"event"`
	Limit    float64  `json:"limit_percent"`
	Share    *float64 `json:"share_percent"`
	Matched  bool     `json:"matched"`
	Exceeded bool     `json:"exceeded"`
}

// JSON returns the result for programs; with all, its unchanged rows too.
func (r *Result) JSON(all bool) string {
	out := jsonResult{
		Version: jsonVersion, Verdict: r.Verdict(), Summary: r.headline(), Base: r.Base, Head: r.Head,
		Keys: strings.Split(joinKeys(r.Keys), ","), Children: r.Children,
		Events: []jsonEvent{}, Budgets: []jsonBudget{}, Doubts: append([]string{}, r.Doubts...), Notes: append([]string{}, r.Notes...),
	}
	for _, e := range r.Events {
		event := jsonEvent{Event: e.Name, Unit: e.Unit, Total: e.Total.json(nil), Rows: []jsonRow{}}
		for _, row := range e.Rows {
			if all || row.isNews() {
				event.Rows = append(event.Rows, row.json(out.Keys))
			}
		}
		out.Events = append(out.Events, event)
	}
	for _, s := range r.Budgets {
		out.Budgets = append(out.Budgets, jsonBudget{s.Glob, s.Event, s.Percent, percent(s.Used / 100), s.Matched, s.Exceeded()})
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(out) // fails only on a number that isn't finite
	return text.String()
}

func (r Row) json(keys []string) jsonRow {
	row := jsonRow{
		Key: map[string]string{}, Outcome: outcomeWords[r.Outcome], New: r.isNew(), Vanished: r.isVanished(),
		Before: r.Before, After: r.After, ShareBefore: percent(r.ShareBefore), ShareAfter: percent(r.ShareAfter),
	}
	for i, key := range keys {
		row.Key[key] = r.Names[i]
	}
	if r.Outcome != verdict.Untested {
		row.Change, row.Low, row.High, row.Detectable = percent(r.Change.Change), percent(r.Low), percent(r.High), percent(r.Detectable)
	}
	return row
}

// percent returns a fraction as a percentage to three places, or nil if JSON can't hold it.
func percent(fraction float64) *float64 {
	rounded := math.Round(fraction*1e5) / 1e3
	if math.IsInf(rounded, 0) || math.IsNaN(rounded) {
		return nil
	}
	return &rounded
}
