package real

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// cluster is a kube-apiserver over etcd. It has no nodes and no controllers, so
// it stores workloads and runs none.
//
// Its kubeconfig has a context for each user: admin may do anything, reader and
// guest have the roles that a test gives them, and stranger's token is unknown.
type cluster struct {
	*sandbox
	apiserver *server
}

const tokens = `fake-token-admin,admin,1,system:masters
fake-token-reader,reader,2
fake-token-guest,guest,3
`

func startCluster(t *testing.T) *cluster {
	box := newSandbox(t)
	store, peers, address := "http://"+freeAddress(t), "http://"+freeAddress(t), freeAddress(t)
	etcd := box.start(t, "etcd", "--data-dir=etcd", "--initial-cluster=default="+peers,
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers)
	etcd.await(t, "its start", func() bool { return answers(store + "/health") })

	key := box.write(t, "accounts.key", newKey(t))
	c := &cluster{box, box.start(t, "kube-apiserver", "--etcd-servers="+store,
		"--bind-address=127.0.0.1", "--secure-port="+port(address), "--cert-dir=certs",
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--authorization-mode=RBAC", "--token-auth-file="+box.write(t, "tokens.csv", tokens),
		"--service-account-issuer=https://"+address,
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key)}
	box.env = append(box.env, "KUBECONFIG="+box.write(t, "kubeconfig", kubeconfig(address)))
	c.apiserver.await(t, "its start", func() bool {
		_, _, code := box.try(t, "kubectl", "--context=admin", "get", "--raw=/readyz")
		return code == 0
	})
	return c
}

func kubeconfig(address string) string {
	var users, contexts strings.Builder
	for _, name := range []string{"admin", "reader", "guest", "stranger"} {
		fmt.Fprintf(&users, "- {name: %s, user: {token: fake-token-%[1]s}}\n", name)
		fmt.Fprintf(&contexts, "- {name: %s, context: {cluster: local, user: %[1]s}}\n", name)
	}
	return fmt.Sprintf(`apiVersion: v1
kind: Config
clusters:
- {name: local, cluster: {server: "https://%s", certificate-authority: certs/apiserver.crt}}
users:
%scontexts:
%s`, address, &users, &contexts)
}

func newKey(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

// kubectl runs kubectl as the administrator.
func (c *cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return c.run(t, "kubectl", append([]string{"--context=admin"}, args...)...)
}

// apply sends the objects in a file, which must have no unknown field.
func (c *cluster) apply(t *testing.T, file string) {
	t.Helper()
	file, err := filepath.Abs(file)
	check(t, err)
	c.kubectl(t, "apply", "--validate=strict", "--filename="+file)
}
