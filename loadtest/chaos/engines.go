package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/weftlog/weft/loadtest/internal/rig"
)

// smallDiskMB is the size of each tmpfs.
const smallDiskMB = 256

// node is a nats-server, configured by deploy/nats/cluster.conf.
type node struct {
	*rig.Process
	name, store, client, monitor string
}

func (c *cluster) startNATS(ctx context.Context) error {
	const nodes = 3
	addresses, err := freeAddresses(3 * nodes)
	if err != nil {
		return err
	}
	var routes []string
	for _, address := range addresses[:nodes] {
		routes = append(routes, "nats://route:"+c.secrets["WEFT_NATS_ROUTE_PASSWORD"]+"@"+address)
	}
	for i := range nodes {
		n := &node{name: fmt.Sprint("nats-", i), client: addresses[nodes+i], monitor: addresses[2*nodes+i]}
		if n.store, err = c.disk(n.name); err != nil {
			return err
		}
		n.Process = &rig.Process{
			Path: filepath.Join(c.bin, "nats-server"), LogFile: filepath.Join(c.dir, n.name+".log"),
			Args: []string{"-c", "deploy/nats/cluster.conf", "-a", "127.0.0.1", "-p", port(n.client), "-m", port(n.monitor), "--cluster", routes[i]},
			Env: append(c.environment(), "WEFT_NATS_NAME="+n.name, fmt.Sprintf("WEFT_NATS_STORE=%q", n.store),
				`WEFT_NATS_ROUTES=["`+strings.Join(routes, `", "`)+`"]`),
		}
		if err := n.Start(); err != nil {
			return err
		}
		c.nodes = append(c.nodes, n)
		c.closers = append(c.closers, n.Kill)
	}
	for _, n := range c.nodes {
		if err := n.awaitHealth(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitHealth returns once the node has caught up on every stream.
func (n *node) awaitHealth(ctx context.Context) error {
	return n.Await(ctx, func() error { _, err := get("http://" + n.monitor + "/healthz"); return err })
}

func (n *node) restart(ctx context.Context) error {
	n.Kill()
	if err := n.Start(); err != nil {
		return err
	}
	return n.awaitHealth(ctx)
}

// natsURL lists the nodes, with credentials such as "USER:PASSWORD@" or none.
func (c *cluster) natsURL(credentials string) string {
	var urls []string
	for _, n := range c.nodes {
		urls = append(urls, "nats://"+credentials+n.client)
	}
	return strings.Join(urls, ",")
}

// leader is the node that leads a partition of the log.
func (c *cluster) leader(ctx context.Context, partition int) (*node, error) {
	conn, err := nats.Connect(c.natsURL("weft_log:" + c.secrets["WEFT_NATS_LOG_PASSWORD"] + "@"))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, fmt.Sprint("WEFT_LOG_", partition))
	if err != nil {
		return nil, err
	}
	info := stream.CachedInfo()
	for _, n := range c.nodes {
		if info.Config.Replicas == len(c.nodes) && n.name == info.Cluster.Leader {
			return n, nil
		}
	}
	return nil, fmt.Errorf("partition %d has no leader among three replicas", partition)
}

// startQdrant runs Qdrant's own engine behind the front that the vector store's tests use.
func (c *cluster) startQdrant(ctx context.Context) (err error) {
	if c.qdrantAddress, err = rig.FreeAddress(); err != nil {
		return err
	}
	dir := filepath.Join(c.dir, "qdrant")
	c.qdrant = &rig.Process{
		Path: c.python, LogFile: dir + ".log",
		Args: []string{"services/internal/vector/testdata/qdrant_front.py", dir, c.secrets["WEFT_QDRANT_API_KEY"], port(c.qdrantAddress)},
	}
	c.closers = append(c.closers, c.qdrant.Kill)
	if err := errors.Join(os.Mkdir(dir, 0o700), c.qdrant.Start()); err != nil {
		return fmt.Errorf("start Qdrant's engine (-python needs the packages of .ci/requirements.txt): %w", err)
	}
	return c.qdrant.Await(ctx, func() error {
		conn, err := net.Dial("tcp", c.qdrantAddress)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// disk makes a data folder. If a fault is to fill disks, it is a small one of its own.
func (c *cluster) disk(name string) (string, error) {
	dir := filepath.Join(c.dir, name)
	if err := os.Mkdir(dir, 0o700); err != nil || !c.smallDisks {
		return dir, err
	}
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", smallDiskMB), "tmpfs", dir).CombinedOutput(); err != nil {
		return "", fmt.Errorf("mount a tmpfs (run as root, or give -skip %s): %w: %s", fullDisk, err, output)
	}
	c.closers = append(c.closers, func() { _ = exec.Command("umount", dir).Run() })
	return dir, nil
}

func freeAddresses(n int) ([]string, error) {
	seen, addresses := map[string]bool{}, []string(nil)
	for len(addresses) < n {
		address, err := rig.FreeAddress()
		if err != nil {
			return nil, err
		}
		if !seen[address] {
			seen[address] = true
			addresses = append(addresses, address)
		}
	}
	return addresses, nil
}

func port(address string) string { return address[strings.LastIndex(address, ":")+1:] }

func get(url string) (string, error) {
	reply, err := (&http.Client{Timeout: 10 * time.Second}).Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = reply.Body.Close() }()
	var body strings.Builder
	if _, err := io.Copy(&body, reply.Body); err != nil || reply.StatusCode != http.StatusOK {
		return "", errors.Join(err, fmt.Errorf("%s: %s", reply.Status, &body))
	}
	return body.String(), nil
}
