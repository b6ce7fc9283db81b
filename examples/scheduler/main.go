// Scheduler turns Gitea's push webhooks into builds, with no clone and no config.
//
// For each push it checks the signature, reads the commit through the forge's
// API, and prints one line of JSON: the builds to queue, and those held back.
// If any read fails it prints an error and no builds, never a shorter list.
//
//	FORGE_TOKEN=… WEBHOOK_SECRET=… scheduler -forge https://git.example.com
package main

import (
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "take webhooks on this `address`")
	address := flag.String("forge", "", "read commits from the Gitea server at this `URL`")
	timeout := flag.Duration("timeout", 30*time.Second, "give up on a request to the forge after this long")
	flag.Parse()

	s, err := newScheduler(*address, os.Getenv("FORGE_TOKEN"), os.Getenv("WEBHOOK_SECRET"), *timeout)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on %s", listener.Addr())
	server := &http.Server{Handler: s, ReadTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}

// newScheduler returns a scheduler that prints to stdout and stderr. The forge's
// address never comes from a webhook, so the token is sent to no other server.
func newScheduler(address, token, secret string, timeout time.Duration) (*scheduler, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "":
		return nil, errors.New("-forge must be the URL of a Gitea server")
	case token == "" || secret == "":
		return nil, errors.New("set both FORGE_TOKEN and WEBHOOK_SECRET")
	}
	client := &http.Client{
		Timeout: timeout,
		// A redirect may lead to a login page, which answers 200.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &scheduler{
		forge:  forge{client, *u, token},
		secret: []byte(secret),
		queue:  log.New(os.Stdout, "", 0),
		errors: log.New(os.Stderr, "", log.LstdFlags),
	}, nil
}
