package cli

import (
	"fmt"
	"strings"
	"time"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/detect/kube"
)

func (a *app) clusterIndexCommand() *urfave.Command {
	return &urfave.Command{
		Name:        "cluster-index",
		Usage:       "list which workloads run which images, for --cluster",
		Description: "It runs only 'kubectl get', and only on the kube contexts that are named.",
		ArgsUsage:   "[CONTEXT...]",
		Flags: []urfave.Flag{
			dirFlag(),
			choiceFlag("format", "print as `FORMAT`", "json", "json", "text"),
			&urfave.StringSliceFlag{Name: "saved", Usage: "read a cluster from saved 'kubectl get -o json' output, as `CONTEXT=FILE`"},
			&urfave.StringFlag{Name: "kubeconfig", Usage: "find the contexts in `FILE`", TakesFile: true},
			&urfave.StringFlag{Name: "group", Value: "hanzo.ai", Usage: "look for Apps and Services in the API group `GROUP`"},
			&urfave.DurationFlag{Name: "timeout", Value: time.Minute, Usage: "give each run of kubectl `DURATION`"},
		},
		Action: a.clusterIndex,
	}
}

func (a *app) clusterIndex(c *urfave.Context) error {
	if !c.Args().Present() && !c.IsSet("saved") {
		return usagef(c, "name a kube context, or saved output with --saved")
	}
	if c.Duration("timeout") <= 0 {
		return usagef(c, "--timeout must be more than 0")
	}
	opts := kube.Options{Group: c.String("group"), Timeout: c.Duration("timeout")}
	if c.IsSet("kubeconfig") {
		opts.Kubeconfig = fleetPath(c, c.String("kubeconfig"))
	}
	var parts []detect.ClusterIndex
	for _, saved := range c.StringSlice("saved") {
		part, err := a.savedClusterIndex(c, saved, opts)
		if err != nil {
			return err
		}
		parts = append(parts, part)
	}
	if c.Args().Present() {
		live, err := kube.Index(c.Context, c.Args().Slice(), opts)
		if err != nil {
			return err
		}
		parts = append(parts, live)
	}
	index := kube.Join(parts...)
	if wantsJSON(c) {
		return a.stdout.JSON(index)
	}
	var table term.Table
	table.Row(term.Bold("CLUSTER"), term.Bold("NAMESPACE"), term.Bold("KIND"), term.Bold("NAME"), term.Bold("IMAGE"))
	for _, w := range index {
		table.Row(term.Plain(w.Cluster), term.Plain(w.Namespace), term.Plain(string(w.Kind)), term.Plain(w.Name), term.Plain(w.ImageRepo))
	}
	a.stdout.Table(&table)
	return nil
}

func (a *app) savedClusterIndex(c *urfave.Context, value string, opts kube.Options) (detect.ClusterIndex, error) {
	cluster, file, _ := strings.Cut(value, "=")
	if cluster == "" || file == "" {
		return nil, usagef(c, "--saved takes CONTEXT=FILE, not %q", value)
	}
	data, err := a.fleetInput(c, file)
	if err != nil {
		return nil, err
	}
	index, err := kube.Parse(cluster, data, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return index, nil
}
