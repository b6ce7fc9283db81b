package tree

import (
	"context"
	"sync"
	"sync/atomic"
)

// memo holds one slot for each path that was asked for.
type memo[T any] struct {
	mu    sync.RWMutex
	slots map[string]*slot[T]
}

// slot holds one answer. Only the goroutine that has claimed it may fill it,
// so readers of one path wait for each other. One that fails leaves the slot
// empty, and the next tries for itself, under its own context.
type slot[T any] struct {
	value atomic.Pointer[T]
	busy  chan struct{}
}

// peek returns the answer for key, or nil if there is none yet.
func (m *memo[T]) peek(key string) *T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if s := m.slots[key]; s != nil {
		return s.value.Load()
	}
	return nil
}

func (m *memo[T]) slot(key string) *slot[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.slots[key]
	if s == nil {
		if m.slots == nil {
			m.slots = make(map[string]*slot[T])
		}
		s = &slot[T]{busy: make(chan struct{}, 1)}
		m.slots[key] = s
	}
	return s
}

// get returns the answer for key, from load if there is none yet.
func (m *memo[T]) get(ctx context.Context, key string, load func() (*T, error)) (*T, error) {
	if v := m.peek(key); v != nil {
		return v, nil
	}
	s := m.slot(key)
	if err := s.claim(ctx); err != nil {
		return nil, err
	}
	defer s.release()
	if v := s.value.Load(); v != nil {
		return v, nil
	}
	v, err := load()
	if err == nil {
		s.value.Store(v)
	}
	return v, err
}

func (s *slot[T]) claim(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *slot[T]) tryClaim() bool {
	select {
	case s.busy <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s *slot[T]) release() { <-s.busy }
