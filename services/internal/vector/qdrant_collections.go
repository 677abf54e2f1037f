package vector

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Qdrant's defaults vacuum a segment of 1,000 points once a fifth of it is deleted.
// The eager values are the least that it accepts.
var (
	usualVacuum = &qdrant.OptimizersConfigDiff{DeletedThreshold: new(0.2), VacuumMinVectorNumber: new(uint64(1000))}
	eagerVacuum = &qdrant.OptimizersConfigDiff{DeletedThreshold: new(0.0), VacuumMinVectorNumber: new(uint64(100))}
)

// restoreTimeout bounds putting the thresholds back, which outlasts a cancelled vacuum.
const restoreTimeout = 10 * time.Second

// collection names a model's collection, reversibly, and without the characters that Qdrant forbids.
func (q *Qdrant) collection(model string) string {
	escape := strings.NewReplacer("%", "_", "_", "_5F", "+", "_20")
	return q.prefix + escape.Replace(url.QueryEscape(model))
}

// Models implements Store.
func (q *Qdrant) Models(ctx context.Context) (models []string, err error) {
	names, err := q.client.ListCollections(ctx)
	for _, name := range names {
		model, _ := url.QueryUnescape(strings.ReplaceAll(strings.TrimPrefix(name, q.prefix), "_", "%"))
		if model != "" && q.collection(model) == name {
			models = append(models, model)
		}
	}
	slices.Sort(models)
	return models, qdrantError("list collections", err)
}

// create makes sure of a model's collection and its indexes. Every step may be repeated, by any process.
func (q *Qdrant) create(ctx context.Context, model string, dimensions int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ready[model] {
		return nil
	}

	// Every search names a household, so each gets a graph of its own and there is none across them.
	name := q.collection(model)
	err := q.client.CreateCollection(ctx, &qdrant.CreateCollection{
		CollectionName:    name,
		VectorsConfig:     qdrant.NewVectorsConfig(&qdrant.VectorParams{Size: uint64(dimensions), Distance: qdrant.Distance_Cosine}),
		HnswConfig:        &qdrant.HnswConfigDiff{M: new(uint64(0)), PayloadM: new(uint64(16))},
		ReplicationFactor: q.replicas,
	})
	if err != nil && status.Code(err) != codes.AlreadyExists {
		// Older servers give no distinct code for a collection that exists.
		if exists, _ := q.client.CollectionExists(ctx, name); !exists {
			return err
		}
	}

	for _, field := range []string{householdField, viewerField, kindField} {
		tenant := field == householdField
		err := completed(q.client.CreateFieldIndex(ctx, &qdrant.CreateFieldIndexCollection{
			CollectionName:   name,
			Wait:             new(true),
			FieldName:        field,
			FieldType:        qdrant.FieldType_FieldTypeKeyword.Enum(),
			FieldIndexParams: qdrant.NewPayloadIndexParamsKeyword(&qdrant.KeywordIndexParams{IsTenant: &tenant, EnableHnsw: &tenant}),
		}))
		if err != nil {
			return err
		}
	}
	q.ready[model] = true
	return nil
}

func (q *Qdrant) invalidate(model string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.ready, model)
}

// DropModel implements Store.
func (q *Qdrant) DropModel(ctx context.Context, model string) error {
	defer q.invalidate(model)
	// The client's own wrapper makes an error of a collection that is already gone.
	_, err := q.client.GetCollectionsClient().Delete(ctx, &qdrant.DeleteCollection{CollectionName: q.collection(model)})
	return unlessMissing("drop a collection", err)
}

// DropHousehold implements Store.
func (q *Qdrant) DropHousehold(ctx context.Context, household string) error {
	models, err := q.Models(ctx)
	for _, model := range models {
		err = errors.Join(err, q.delete(ctx, model, qdrant.NewPointsSelectorFilter(ofHousehold(household))))
	}
	return err
}

// Vacuum implements Store. It has every segment with a deleted point rebuilt, but never reports
// erasure: Qdrant passes over segments of under 100 points, and trims its write-ahead log when it chooses.
func (q *Qdrant) Vacuum(ctx context.Context, _ ...string) (erased bool, err error) {
	models, err := q.Models(ctx)
	for _, model := range models {
		err = errors.Join(err, unlessMissing("vacuum", q.vacuum(ctx, q.collection(model))))
	}
	return false, err
}

func (q *Qdrant) vacuum(ctx context.Context, name string) error {
	info, err := q.client.GetCollectionInfo(ctx, name)
	if err != nil {
		return err
	}
	// Even a change that fails, as a cancelled one does, may have been made.
	err = q.tune(ctx, name, eagerVacuum)
	if err == nil {
		err = q.awaitOptimizer(ctx, name)
	}
	restoring, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	return errors.Join(err, q.tune(restoring, name, thresholdsOf(info)))
}

// thresholdsOf returns a collection's own. Eager ones are those of another vacuum, which may have crashed.
func thresholdsOf(info *qdrant.CollectionInfo) *qdrant.OptimizersConfigDiff {
	own := info.GetConfig().GetOptimizerConfig()
	if own.GetDeletedThreshold() == eagerVacuum.GetDeletedThreshold() {
		return usualVacuum
	}
	return &qdrant.OptimizersConfigDiff{DeletedThreshold: own.DeletedThreshold, VacuumMinVectorNumber: own.VacuumMinVectorNumber}
}

func (q *Qdrant) tune(ctx context.Context, name string, optimizers *qdrant.OptimizersConfigDiff) error {
	return q.client.UpdateCollection(ctx, &qdrant.UpdateCollection{CollectionName: name, OptimizersConfig: optimizers})
}

func (q *Qdrant) awaitOptimizer(ctx context.Context, name string) error {
	// The optimizer starts a moment after the change, so one status of green (idle) proves nothing.
	const greensNeeded = 3
	greens := 0
	return poll(ctx, func() (bool, error) {
		info, err := q.client.GetCollectionInfo(ctx, name)
		switch info.GetStatus() {
		case qdrant.CollectionStatus_Green:
			greens++
		case qdrant.CollectionStatus_Red:
			return false, fmt.Errorf("the optimizer failed: %s", info.GetOptimizerStatus().GetError())
		default:
			greens = 0
		}
		return greens == greensNeeded, err
	})
}
