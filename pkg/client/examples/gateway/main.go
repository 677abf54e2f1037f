// Gateway publishes each line of its input as a note, and keeps them on disk while Weft is away.
//
//	echo "Buy oat milk" | go run ./pkg/client/examples/gateway -data DIR
package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"log"
	"os"
	"time"

	"github.com/weftlog/weft/pkg/client"
	"github.com/weftlog/weft/pkg/event"
)

var (
	data      = flag.String("data", os.Getenv("WEFT_DATA"), "the server's data folder")
	household = flag.String("household", "example", "the household")
	spool     = flag.String("spool", "weft-spool", "where unsent events wait")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	server, err := client.ReadConnection(*data)
	if err != nil {
		return err
	}
	home := client.New(server.HTTP, server.Token).Household(*household)
	publisher, err := home.NewPublisher(client.PublisherConfig{SpoolDir: *spool})
	if err != nil {
		return err
	}

	lines := bufio.NewScanner(os.Stdin)
	for err == nil && lines.Scan() {
		// Where the device has an id of its own, use that: then reading it twice adds nothing.
		note := event.New("phone/notes", rand.Text(), time.Now(), &event.NoteWritten{Text: lines.Text()})
		err = publisher.Publish(ctx, note)
	}

	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	return errors.Join(err, lines.Err(), publisher.Close(ctx))
}
