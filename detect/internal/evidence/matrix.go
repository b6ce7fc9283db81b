package evidence

import (
	"slices"

	"github.com/treewise/treewise/detect/internal/expr"
	"github.com/treewise/treewise/tree/decode"
)

// product returns each way to pick one item from every list, up to the limit.
// An axis that is no list has one unknown value, and no axes give one empty pick.
func product(axes []decode.Field) [][]decode.Field {
	all := [][]decode.Field{nil}
	for _, axis := range axes[:min(len(axes), maxNesting)] {
		items := []*decode.Node{nil}
		if axis.Value.Is(decode.List) {
			items = axis.Value.Items
		}
		var longer [][]decode.Field
		for _, pick := range all {
			for _, item := range items[:min(len(items), maxCombinations-len(longer))] {
				longer = append(longer, append(slices.Clip(pick), decode.Field{Key: axis.Key, Value: item}))
			}
		}
		all = longer
	}
	return all
}

// combinations returns the value of "matrix" in each run of a job, as GitHub makes them.
func combinations(matrix *decode.Node) []*decode.Node {
	if !matrix.Is(decode.Map) {
		return []*decode.Node{nil}
	}
	axes := slices.DeleteFunc(slices.Clone(matrix.Fields), func(f decode.Field) bool { return f.Key == "include" || f.Key == "exclude" })
	axes = axes[:min(len(axes), maxNesting)]
	var runs []*decode.Node
	if len(axes) > 0 {
		for _, pick := range product(axes) {
			run := expr.Map(pick...)
			if !slices.ContainsFunc(matrix.Get("exclude").List(), func(excluded *decode.Node) bool { return within(excluded, run) }) {
				runs = append(runs, run)
			}
		}
	}
	original, included := len(runs), matrix.Get("include").List()
	for _, extra := range included[:min(len(included), maxCombinations)] {
		added := false
		for _, run := range runs[:original] {
			if !slices.ContainsFunc(axes, func(axis decode.Field) bool {
				return extra.Get(axis.Key) != nil && !within(extra.Get(axis.Key), run.Get(axis.Key))
			}) {
				run.Fields, added = append(slices.Clip(run.Fields), extra.Map()...), true
			}
		}
		if !added {
			runs = append(runs, extra)
		}
	}
	if include := matrix.Get("include"); include != nil && !include.Is(decode.List) { // an expression may add any key
		if original == 0 {
			return []*decode.Node{nil}
		}
		for i, run := range runs {
			runs[i] = expr.OpenMap(run.Fields...)
		}
	}
	return runs
}

// within reports whether whole has all that part states.
func within(part, whole *decode.Node) bool {
	if part == nil || whole == nil || part.Text != whole.Text {
		return false
	}
	return slices.EqualFunc(part.Items, whole.Items, within) &&
		!slices.ContainsFunc(part.Fields, func(f decode.Field) bool { return !within(f.Value, whole.Get(f.Key)) })
}
