package tree_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"

	"github.com/treewise/treewise/tree"
)

// A read has three outcomes besides success, and only one means "not there".
func ExampleView_ReadFile() {
	t := tree.Memory(map[string]string{".nvmrc": "22"}).Link(".node-version", "/etc/passwd")
	v := tree.NewView(context.Background(), t)
	for _, name := range []string{".nvmrc", ".python-version", ".node-version"} {
		switch data, err := v.ReadFile(name); {
		case errors.Is(err, fs.ErrNotExist):
			fmt.Println(name, "is absent")
		case tree.IsBadFile(err):
			fmt.Println("warning:", tree.WarningFor(name, err))
		case err != nil:
			log.Fatal(err) // a failed read says nothing about the file
		default:
			fmt.Printf("%s says %s\n", name, data)
		}
	}
	// Output:
	// .nvmrc says 22
	// .python-version is absent
	// warning: .node-version: link leads outside the tree
}

func ExampleView_Walk() {
	t := tree.Memory(map[string]string{"go.mod": "", "tools/go.mod": "", "vendor/x/go.mod": ""})
	opts := tree.WalkOptions{Enter: func(dir string, _ int) bool { return dir != "vendor" }}
	for folder, err := range tree.NewView(context.Background(), t).Walk(".", opts) {
		if err != nil {
			log.Fatal(err)
		}
		if _, ok := tree.Find(folder.Entries, "go.mod"); ok {
			fmt.Println(folder.Path)
		}
	}
	// Output:
	// .
	// tools
}

func ExampleNewHost() {
	image := tree.Memory(map[string]string{"Users/me/AppData/Roaming/app/config": "dark"})
	h, err := tree.NewHost(image, tree.HostOptions{OS: "windows", Home: `C:\Users\me`})
	if err != nil {
		log.Fatal(err)
	}
	data, err := h.View(context.Background()).ReadFile(h.ConfigDir() + "/app/config")
	fmt.Println(h.ConfigDir(), string(data), err)
	// Output: C:/Users/me/AppData/Roaming dark <nil>
}
