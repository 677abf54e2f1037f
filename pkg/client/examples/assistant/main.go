// Assistant prints a household's scenes as they change, and recalls what bears on each live drive.
//
//	go run ./pkg/client/examples/assistant -data DIR -household NAME
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/weftlog/weft/pkg/client"
)

func main() {
	data := flag.String("data", os.Getenv("WEFT_DATA"), "the server's data folder")
	household := flag.String("household", "example", "the household")
	flag.Parse()

	server, err := client.ReadConnection(*data)
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	home := client.New(server.HTTP, server.Token).Household(*household)

	scenes := client.WatchConfig{NATS: server.NATS, Classes: []client.Class{client.Scene}}
	log.Fatal(home.Watch(ctx, scenes, func(c client.Change) error {
		if c.Scene == nil {
			fmt.Println(c.Action, c.ID)
			return nil
		}
		fmt.Println(c.Action, c.ID, c.Scene.Summary)
		if !c.Live || c.Action != client.Opened || c.Scene.Kind != "drive" {
			return nil
		}
		found, err := home.Recall(ctx, client.Question{Query: "anything we should check?", K: 5, At: c.Scene.End})
		fmt.Println(found.Context)
		return err
	}))
}
