package cli

import (
	"io"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// Each script asks the program itself, so it needs no update after an upgrade.
const (
	bashCompletion = `_treewise() {
  local word=${COMP_WORDS[COMP_CWORD]} IFS=$'\n'
  COMPREPLY=($(compgen -W "$("${COMP_WORDS[@]:0:COMP_CWORD}" "$word" ` + completionFlag + ` 2>/dev/null)" -- "$word"))
}
complete -o default -F _treewise treewise
`
	zshCompletion = `#compdef treewise
_treewise() {
  local -a found=(${(f)"$("${(@)words[1,CURRENT-1]}" "${words[CURRENT]}" ` + completionFlag + ` 2>/dev/null)"})
  compadd -a found || _files
}
compdef _treewise treewise
`
	fishCompletion = `function __treewise_complete
  set -l word (commandline -ct)
  treewise (commandline -opc)[2..] "$word" ` + completionFlag + ` 2>/dev/null
end
complete -c treewise -a '(__treewise_complete)'
`
)

// completionFlag is the last argument when a shell asks for completions.
// The one before it is the word to complete, which may be empty.
const completionFlag = "--complete-word"

func (a *app) completionCommand() *urfave.Command {
	return &urfave.Command{
		Name:        "completion",
		Usage:       "print the completion script for bash, zsh or fish",
		ArgsUsage:   "SHELL",
		Description: `To use it, put this in your shell's start-up file: eval "$(treewise completion bash)"`,
		Action: func(c *urfave.Context) error {
			script, ok := map[string]string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Args().First()]
			if !ok {
				return usagef(c, "SHELL is one of bash, zsh, fish, not %q", c.Args().First())
			}
			_, err := io.WriteString(a.stdout, script)
			return err
		},
	}
}

// completions returns what may stand in the place of the last of words. It runs
// no command, whatever the words are. With none, a shell offers file names.
func completions(commands []*urfave.Command, words []string) []string {
	var flags []urfave.Flag
	before, word := words[:len(words)-1], words[len(words)-1]
	for _, w := range before {
		if c := findCommand(commands, w); c != nil {
			commands, flags = c.Subcommands, c.VisibleFlags()
		}
	}
	var found []string
	for _, flag := range flags {
		for _, name := range flag.Names() {
			if len(before) > 0 && before[len(before)-1] == dashed(name) && takesValue(flag) {
				return choicesOf(flag)
			}
			found = append(found, dashed(name))
		}
	}
	if strings.HasPrefix(word, "-") {
		return append(found, "--help")
	}
	found = nil
	for _, c := range commands {
		found = append(found, c.Name)
	}
	return found
}
