package tidy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/treewise/treewise/tree"
)

// fault is the reason why one file stops a run.
type fault struct {
	failure Failure
	typ     Type
	path    string
	err     error
}

func (f fault) diagnostic() Diagnostic {
	d := newDiagnostic(f.typ, SeverityError, tree.WarningFor(f.path, f.err))
	if pe, ok := errors.AsType[*tree.ParseError](f.err); ok {
		d.Column = pe.Column
	}
	return d
}

// runError is the error of a failed run. Its text is the envelope's message,
// and not that of its cause: a backend's error may hold a credential.
type runError struct {
	message string
	cause   error
}

func (e *runError) Error() string { return e.message }
func (e *runError) Unwrap() error { return e.cause }

// fail marks r as failed, and returns it with its error.
func (r *Result) fail(failure Failure, message string, cause error) (*Result, error) {
	r.OK, r.Error, r.Message, r.err = false, failure, message, &runError{message, cause}
	return r, r.err
}

// abort is fail for a plan that has met faults, of which there must be one.
func (r *Result) abort(faults []fault) (*Result, error) {
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.typ, b.typ), cmp.Compare(a.path, b.path))
	})
	var found []Diagnostic
	for _, f := range faults {
		found = append(found, f.diagnostic())
	}
	found = slices.Compact(found) // two settings may lead through one bad link
	r.Diagnostics = append(found, r.Diagnostics...)

	// A failed read comes first: while there is one, the verdict is incomplete.
	first, remedy := faults[0], "fix"
	if i := slices.IndexFunc(faults, func(f fault) bool { return !tree.IsBadFile(f.err) }); i >= 0 {
		first, remedy = faults[i], "check"
	}
	message := fmt.Sprintf("%s; nothing was written, so %s it and run again", first.diagnostic(), remedy)
	if len(found) > 1 {
		message = fmt.Sprintf("%s (and %d more); nothing was written, so %s them and run again", first.diagnostic(), len(found)-1, remedy)
	}
	return r.fail(first.failure, message, first.err)
}
