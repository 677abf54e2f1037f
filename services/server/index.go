package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/weftlog/weft/services/index"
	"github.com/weftlog/weft/services/internal/engine/embed"
	"github.com/weftlog/weft/services/internal/lease"
	"github.com/weftlog/weft/services/internal/query"
	"github.com/weftlog/weft/services/internal/vector"
	"github.com/weftlog/weft/services/steward"
)

// Qdrant names a Qdrant server. Without a URL, vectors are kept in ClickHouse.
type Qdrant struct {
	// URL is its gRPC port: http://HOST[:6334], or https:// for TLS.
	URL    string `yaml:"url"`
	APIKey string `yaml:"api_key"`
	// Replicas is how many nodes hold each shard, and applies when a collection is created. Zero leaves it to the server.
	Replicas int `yaml:"replicas"`
}

// startIndex also makes the reader, which searches the vectors. It does not wait for the embedding
// model, which may have to be fetched.
func (s *Server) startIndex(ctx context.Context) (err error) {
	if !s.cfg.runs(index.Name) && !s.cfg.runs(API) && !s.cfg.runs(Ingest) && !s.cfg.runs(steward.Name) {
		return nil
	}
	var vectors vector.Store
	if q := s.cfg.Qdrant; q.URL != "" {
		err = s.await(ctx, func(ctx context.Context) (err error) {
			vectors, err = vector.OpenQdrant(ctx, vector.QdrantConfig{URL: q.URL, APIKey: q.APIKey, Replicas: q.Replicas})
			return err
		})
	} else {
		vectors, err = vector.OpenClickHouse(ctx, s.store.Conn(), vector.ClickHouseConfig{Exclusive: s.cfg.ClickHouse == ""})
	}
	if err != nil {
		return fmt.Errorf("open the vector store: %w", err)
	}
	s.onClose(vectors.Close)
	s.index = index.New(index.Config{
		Log: s.log, Store: s.store, Pipeline: s.pipeline, Vectors: vectors, Location: s.cfg.Qdrant.URL, Model: s.cfg.Embedding,
		Alone: !s.cfg.Shared(), Owners: s.owners(), Progress: s.cfg.Progress, Logger: s.cfg.Logger,
	})
	reranker := query.NewReranker(s.cfg.Reranker, s.openCrossEncoder, s.cfg.Logger)
	if s.cfg.runs(API) {
		s.run(reranker.Run)
	}
	s.reader = query.New(query.Config{
		Log: s.log, Store: s.store, Pipeline: s.pipeline, Vectors: vectors, Embedder: s.index, Reranker: reranker,
		MaxUnits: s.cfg.MaxUnits, Logger: s.cfg.Logger,
	})
	s.pipeline.Rebuilt = func(ctx context.Context, household string) error {
		s.reader.Invalidate(household)
		return s.index.Rebuilt(ctx, household)
	}
	s.run(s.index.Run)
	if s.cfg.runs(index.Name) && s.cfg.Shared() {
		s.shareIndex()
	}
	return nil
}

// shareIndex embeds each partition whenever this process holds its lease.
func (s *Server) shareIndex() {
	// The key that is the service's name holds an earlier release's table, which has one slot.
	group := lease.NewGroup(lease.Config{
		Bucket: s.leases, Service: index.Name, Key: index.Name + ".partitions", Slots: s.log.Partitions(), Logger: s.cfg.Logger,
	})
	s.run(group.Run)
	for partition := range s.log.Partitions() {
		s.run(func(ctx context.Context) error {
			for {
				turn, err := group.Acquire(ctx, partition)
				if err != nil {
					return err
				}
				s.index.Own(turn, partition)
				turn.Release()
			}
		})
	}
}

func (s *Server) openCrossEncoder(ctx context.Context) (query.CrossEncoder, error) {
	return embed.OpenCrossEncoder(ctx, s.cfg.Embedding, cmp.Or(s.cfg.Progress, io.Discard))
}

func (s *Server) vectorEraser() steward.Eraser {
	e := steward.Eraser{Store: "vectors"}
	if s.cfg.Qdrant.URL != "" {
		e.Caveat = "Deleted and vacuumed. Points hold no text, but Qdrant's write-ahead log and snapshots may still have their vectors."
	}
	e.Erase = func(ctx context.Context, household string) error {
		s.reader.Invalidate(household)
		return s.index.Forget(ctx, household)
	}
	e.Vacuum = func(ctx context.Context, households []string) error {
		erased, err := s.index.Vectors.Vacuum(ctx, households...)
		if err == nil && !erased && e.Caveat == "" {
			err = errors.New("deleted vectors are still on disk")
		}
		return err
	}
	return e
}
