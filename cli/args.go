package cli

import (
	"fmt"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// flagsFirst returns args as commands, then flags, then arguments, which is the
// only order that the flag parser takes. So flags may stand anywhere.
func flagsFirst(commands []*urfave.Command, args []string) []string {
	if len(args) == 0 {
		return []string{"treewise"}
	}
	withValue := valueFlags(commands, map[string]bool{})
	var names, flags, rest []string
	for i := 1; i < len(args); i++ {
		arg := args[i]
		command := findCommand(commands, arg)
		switch {
		case arg == "--":
			rest, i = append(rest, args[i+1:]...), len(args)
		case len(arg) > 1 && arg[0] == '-':
			flags = append(flags, arg)
			if !withValue[strings.TrimLeft(arg, "-")] {
				continue
			}
			if i++; i == len(args) {
				return slices.Concat(args[:1], names, flags) // the parser says what is missing
			}
			flags = append(flags, args[i])
		case command != nil && len(rest) == 0:
			names, commands = append(names, arg), command.Subcommands
		default:
			rest = append(rest, arg)
		}
	}
	if len(names) == 0 && len(rest) > 0 {
		flags = nil // the fault to report is the command, not its flags
	}
	if len(rest) > 0 {
		flags = append(flags, "--")
	}
	return slices.Concat(args[:1], names, flags, rest)
}

func findCommand(commands []*urfave.Command, name string) *urfave.Command {
	for _, c := range commands {
		if c.HasName(name) {
			return c
		}
	}
	return nil
}

// valueFlags adds to found the name of each flag that takes a value.
func valueFlags(commands []*urfave.Command, found map[string]bool) map[string]bool {
	for _, c := range commands {
		for _, flag := range c.Flags {
			if takesValue(flag) {
				for _, name := range flag.Names() {
					found[name] = true
				}
			}
		}
		valueFlags(c.Subcommands, found)
	}
	return found
}

// strict makes commands refuse what they do not understand. ArgsUsage says how
// many arguments a command takes: "DIR" is one, "[REV]" may be left out, and
// "[FILE...]" may be repeated.
func strict(commands []*urfave.Command) {
	for _, c := range commands {
		c.HideHelpCommand = true
		c.OnUsageError = usageError
		action := c.Action
		c.Action = func(ctx *urfave.Context) error {
			if action == nil {
				return needsCommand(ctx)
			}
			if err := checkArgs(ctx); err != nil {
				return err
			}
			return action(ctx)
		}
		strict(c.Subcommands)
	}
}

func checkArgs(c *urfave.Context) error {
	usage := c.Command.ArgsUsage
	words := strings.Fields(usage)
	least := len(words) - strings.Count(usage, "[")
	switch given := c.NArg(); {
	case given < least:
		return usagef(c, "missing %s", words[given])
	case given <= len(words) || strings.Contains(usage, "..."):
		return nil
	case len(c.Command.Subcommands) > 0 && len(words) == 0:
		return needsCommand(c)
	}
	return usagef(c, "unexpected argument %q", c.Args().Get(len(words)))
}

// needsCommand is the action of a command that only holds others.
func needsCommand(c *urfave.Context) error {
	var names []string
	for _, sub := range c.Command.VisibleCommands() {
		names = append(names, sub.Name)
	}
	if !c.Args().Present() {
		return usagef(c, "missing a command (%s)", strings.Join(names, ", "))
	}
	return usagef(c, "unknown command %q (there are %s)", c.Args().First(), strings.Join(names, ", "))
}

func usageError(c *urfave.Context, err error, _ bool) error {
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
		return usagef(c, "unknown flag %s", dashed(name))
	}
	if name, ok := strings.CutPrefix(err.Error(), "flag needs an argument: -"); ok {
		return usagef(c, "%s needs a value", dashed(name))
	}
	return usagef(c, "%s", err.Error())
}

// usagef returns an error for a wrong command line, with the way out.
func usagef(c *urfave.Context, format string, args ...any) error {
	return fmt.Errorf("%s; see '%s --help'", fmt.Sprintf(format, args...), c.Command.HelpName)
}

// exclusive refuses a command line that sets more than one of the flags.
func exclusive(c *urfave.Context, names ...string) error {
	set := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.IsSet(name) })
	if len(set) > 1 {
		return usagef(c, "%s and %s cannot be used together", dashed(set[0]), dashed(set[1]))
	}
	return nil
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
