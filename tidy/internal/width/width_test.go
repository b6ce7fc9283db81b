package width

import "testing"

func TestOf(t *testing.T) {
	for _, tt := range []struct {
		name, in string
		want     int
	}{
		{"ASCII", "a b~", 4},
		{"controls", "\t\x7f\u0085", 0},
		{"East Asian wide and full-width", "日本Ａ", 6},
		{"half-width", "ｱ", 1},
		{"ambiguous is narrow", "§→Ж", 3},
		{"emoji", "✅", 2},
		{"text symbol with a selector", "\u26a0\ufe0f", 1},
		{"skin tone", "👍🏽", 4},
		{"joined family", "👨\u200d👩\u200d👧", 6},
		{"combining accent", "e\u0301", 1},
		{"soft hyphen", "\u00ad", 1},
		{"decomposed Hangul", "\u1112\u1161\u11ab", 2},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := Of([]byte(tt.in)); got != tt.want {
				t.Errorf("Of(%q) = %d, want %d", tt.in, got, tt.want)
			}
		})
	}
}
