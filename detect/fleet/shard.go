package fleet

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Shard is one of several parts of a fleet. The zero value is all of it.
//
// A repository's part depends on its full name alone. So machines agree with no
// word between them, even if a repository is added while they run.
type Shard struct {
	Index int // from 1
	Count int
}

// ParseShard reads "I/N", the I-th part of N.
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, badIndex := strconv.Atoi(index)
	n, badCount := strconv.Atoi(count)
	if s := (Shard{i, n}); badIndex == nil && badCount == nil && s.inRange() {
		return s, nil
	}
	return Shard{}, shardError(text)
}

func (s Shard) inRange() bool { return 1 <= s.Index && s.Index <= s.Count }

func shardError(text string) error {
	return fmt.Errorf("a shard is I/N with I from 1 to N, not %q", text)
}

// pick returns the repositories of s.
func (s Shard) pick(repos []Repo) ([]Repo, error) {
	switch {
	case s == Shard{}:
		return repos, nil
	case !s.inRange():
		return nil, shardError(fmt.Sprintf("%d/%d", s.Index, s.Count))
	}
	var picked []Repo
	for _, r := range repos {
		// Releases must agree on this too: a Job may mix two during an upgrade.
		sum := sha256.Sum256([]byte(r.FullName()))
		if binary.BigEndian.Uint64(sum[:])%uint64(s.Count) == uint64(s.Index-1) {
			picked = append(picked, r)
		}
	}
	return picked, nil
}
