package version

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// number is a version of up to three parts, of which the later may be left open.
type number struct {
	text  string   // as written, less any wildcard
	parts []uint64 // none for "*"
	wild  bool     // it ended in ".x" or ".*"
}

// wildcard matches open parts, and a feature band of .NET such as ".1xx".
var wildcard = regexp.MustCompile(`(^|\.)([xX*]|\dxx)(\.[xX*])*$`)

func parseNumber(text string) (n number, ok bool) {
	if strings.ContainsAny(text, "xX*") {
		if at := wildcard.FindStringIndex(text); at != nil {
			text, n.wild = text[:at[0]], true
		}
	}
	n.text = text
	for more := true; more && len(n.parts) < 3; {
		rest := strings.TrimLeft(text, digits)
		if rest == text {
			break
		}
		part, err := strconv.ParseUint(text[:len(text)-len(rest)], 10, 63)
		if err != nil {
			return number{}, false
		}
		n.parts = append(n.parts, part)
		text, more = strings.CutPrefix(rest, ".")
	}
	return n, len(n.parts) > 0 && Allowed(n.text) || n.wild && n.text == ""
}

// low returns the first release of n.
func (n number) low() *semver.Version {
	var p [3]uint64
	copy(p[:], n.parts)
	return semver.New(p[0], p[1], p[2], "", "")
}

// after returns the first release that no longer starts with the first count parts of n.
func (n number) after(count int) *semver.Version {
	var next semver.Version
	switch count {
	case 0:
		return never
	case 1:
		next = n.low().IncMajor()
	case 2:
		next = n.low().IncMinor()
	default:
		next = n.low().IncPatch()
	}
	return &next
}

// releases returns all the releases of n: those of "20" are 20.*.*.
func (n number) releases() Set { return Set{{n.low(), n.after(len(n.parts))}} }

// prefix spells the first count parts of n, with 0 for one that it lacks.
func (n number) prefix(count int) string {
	words := []string{"0", "0", "0"}
	for i, part := range n.parts {
		words[i] = strconv.FormatUint(part, 10)
	}
	return strings.Join(words[:count], ".")
}

func (n number) padded() number {
	if n.wild || len(n.parts) == 3 {
		return n
	}
	n, _ = parseNumber(n.prefix(3))
	return n
}

func (n number) String() string {
	switch {
	case !n.wild:
		return n.text
	case n.text == "":
		return "*"
	}
	return n.text + ".*"
}
