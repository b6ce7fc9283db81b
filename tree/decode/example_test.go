package decode_test

import (
	"fmt"

	"github.com/treewise/treewise/tree/decode"
)

func ExampleYAML() {
	doc, err := decode.YAML([]byte("\ufeffwith:\r\n  python-version: 3.10\r\n"))
	if err != nil {
		fmt.Println(err)
		return
	}
	version := doc.Get("with", "python-version")
	fmt.Println(version.Scalar(), "on line", version.Line)
	fmt.Println(doc.Get("no", "such", "key") == nil)
	// Output:
	// 3.10 on line 2
	// true
}

func ExampleJSON() {
	_, err := decode.JSON([]byte("{\n  // a comment is fine\n  \"token\": not-quoted\n}"))
	fmt.Println(err)
	// Output: line 3: not valid JSON
}
