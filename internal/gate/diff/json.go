package diff

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/perfrep/perfrep/internal/gate/verdict"
	"github.com/perfrep/perfrep/internal/text/printable"
)

// jsonVersion changes only if a field is removed or changes its meaning.
const jsonVersion = 1

type jsonResult struct {
	Version    int          `json:"version"`
	Verdict    Verdict      `json:"verdict"`
	Summary    string       `json:"summary"`
	Base       []string     `json:"base"`
	Head       []string     `json:"head"`
	Keys       []string     `json:"keys"`
	Children   bool         `json:"children"`
	Paired     bool         `json:"paired"`
	FixedTime  bool         `json:"fixed_time"`
	Wall       *jsonRow     `json:"wall_time,omitempty"`
	Unfiltered *jsonResult  `json:"unfiltered,omitempty"`
	Events     []jsonEvent  `json:"events"`
	Budgets    []jsonBudget `json:"budgets"`
	Doubts     []string     `json:"doubts"`
	Notes      []string     `json:"notes"`
}

type jsonEvent struct {
	Event string     `json:"event"`
	Unit  Unit       `json:"unit"`
	Total jsonRow    `json:"total"`
	Rows  []jsonRow  `json:"rows"`
	Cause *jsonCause `json:"cause,omitempty"`
	Moves []jsonMove `json:"moves,omitempty"`
}

// A jsonKey has a row's name for each of the result's keys.
type jsonKey map[string]string

type jsonCause struct {
	Key  jsonKey    `json:"key"`
	Path []jsonStep `json:"path"`
}

type jsonStep struct {
	Key    jsonKey `json:"key"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Added  float64 `json:"added"`
}

type jsonMove struct {
	From     []jsonKey `json:"from"`
	To       []jsonKey `json:"to"`
	Cost     float64   `json:"cost"`
	Together jsonRow   `json:"together"`
}

type jsonRow struct {
	Key         jsonKey  `json:"key,omitempty"`
	Outcome     string   `json:"outcome"`
	New         bool     `json:"new,omitempty"`
	Vanished    bool     `json:"vanished,omitempty"`
	Moved       bool     `json:"moved,omitempty"`
	Before      float64  `json:"before"`
	After       float64  `json:"after"`
	ShareBefore *float64 `json:"share_before_percent"`
	ShareAfter  *float64 `json:"share_after_percent"`
	Change      *float64 `json:"change_percent"`
	Low         *float64 `json:"low_percent"`
	High        *float64 `json:"high_percent"`
	Detectable  *float64 `json:"detectable_percent"`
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
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(r.json(all)) // fails only on a number that isn't finite
	return text.String()
}

func (r *Result) json(all bool) *jsonResult {
	out := &jsonResult{
		Version: jsonVersion, Verdict: r.Verdict(), Summary: r.headline(printable.String), Base: r.Base, Head: r.Head,
		Keys: strings.Split(joinKeys(r.Keys), ","), Children: r.Children, Paired: r.Paired, FixedTime: r.FixedTime,
		Events: []jsonEvent{}, Budgets: []jsonBudget{}, Doubts: append([]string{}, r.Doubts...), Notes: append([]string{}, r.Notes...),
	}
	for i := range r.Events {
		out.Events = append(out.Events, r.jsonEvent(&r.Events[i], all))
	}
	if r.Wall != nil {
		out.Wall = new(newJSONRow(nil, *r.Wall))
	}
	if r.Unfiltered != nil {
		out.Unfiltered = r.Unfiltered.json(all)
	}
	for _, u := range r.Budgets {
		out.Budgets = append(out.Budgets, jsonBudget{u.Glob, u.Event, u.Percent, percent(u.Used / 100), u.Matched, u.Exceeded()})
	}
	return out
}

func (r *Result) jsonEvent(e *Event, all bool) jsonEvent {
	event := jsonEvent{Event: e.Name, Unit: e.Unit, Total: newJSONRow(nil, e.Total), Rows: []jsonRow{}}
	for _, row := range e.Rows {
		if all || isReportable(row) {
			event.Rows = append(event.Rows, newJSONRow(r.jsonKey(row.Key), row))
		}
	}
	if e.Cause != nil {
		event.Cause = &jsonCause{Key: r.jsonKey(e.Cause.Culprit().Key)}
		for _, step := range e.Cause.Path {
			event.Cause.Path = append(event.Cause.Path, jsonStep{r.jsonKey(step.Key), step.Before, step.After, step.Added})
		}
	}
	for _, m := range e.Moves {
		event.Moves = append(event.Moves, jsonMove{r.jsonKeys(m.From), r.jsonKeys(m.To), m.Cost, newJSONRow(nil, m.Together)})
	}
	return event
}

func (r *Result) jsonKey(key string) jsonKey {
	names := jsonKey{}
	for _, field := range r.Keys {
		names[field.String()] = r.nameOf(key, field)
	}
	return names
}

func (r *Result) jsonKeys(keys []string) (all []jsonKey) {
	for _, key := range keys {
		all = append(all, r.jsonKey(key))
	}
	return all
}

func newJSONRow(key jsonKey, r verdict.Change) jsonRow {
	row := jsonRow{
		Key: key, Outcome: outcomeWords[r.Outcome], New: isNew(r), Vanished: isVanished(r), Moved: r.Outcome == verdict.Moved,
		Before: r.Before, After: r.After, ShareBefore: percent(r.ShareBefore), ShareAfter: percent(r.ShareAfter),
	}
	if row.Moved { // version 1 has four outcomes
		row.Outcome = outcomeWords[verdict.Unchanged]
	}
	if r.Outcome != verdict.Untested {
		row.Change, row.Low, row.High, row.Detectable = percent(r.Change), percent(r.Low), percent(r.High), percent(r.Detectable)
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
