"""Serves Qdrant's own engine (qdrant-edge) over the part of Qdrant's gRPC interface that Weft calls.

It only translates: storage, filtering, scoring and vacuuming are the engine's.
Arguments: a folder, an API key, a port (0 for any) and, for TLS, a certificate and its key.
It prints its port, and ends with its input.
"""

import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import qdrant_edge as edge
from qdrant_client import grpc as pb
from qdrant_client.conversions.conversion import grpc_to_payload, payload_to_grpc

folder, api_key, port, *tls = sys.argv[1:]
shards = {p.name: edge.EdgeShard.load(str(p)) for p in Path(folder).iterdir() if p.is_dir()}  # by collection name


class Refusal(Exception):
    """Its arguments are a gRPC status code and a message."""


def rpc(method):
    def handle(_, request, context):
        if dict(context.invocation_metadata()).get("api-key") != api_key:
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "Invalid API key or JWT")
        try:
            return method(request)
        except Refusal as refusal:
            context.abort(*refusal.args)
        except Exception as error:
            wrong_input = "dimension" in str(error)
            context.abort(grpc.StatusCode.INVALID_ARGUMENT if wrong_input else grpc.StatusCode.INTERNAL, repr(error))

    return handle


def shard(request):
    if request.collection_name not in shards:
        raise Refusal(grpc.StatusCode.NOT_FOUND, f"Collection `{request.collection_name}` doesn't exist!")
    return shards[request.collection_name]


def path(request):
    return Path(folder, request.collection_name)


def config(name, optimizers=None):
    """Comes from the request that made the collection, which is kept for after a restart."""
    request = pb.CreateCollection.FromString(Path(folder, f"{name}.request").read_bytes())
    vectors, hnsw = request.vectors_config.params, request.hnsw_config
    return edge.EdgeConfig(
        vectors=edge.EdgeVectorParams(vectors.size, getattr(edge.Distance, pb.Distance.Name(vectors.distance))),
        hnsw_config=edge.HnswIndexConfig(hnsw.m, 100, 10000, payload_m=hnsw.payload_m),
        optimizers=optimizers,
    )


def to_filter(message):
    assert not message.should and not message.must_not

    def match(m):
        return edge.MatchAny(list(m.keywords.strings)) if m.HasField("keywords") else edge.MatchValue(m.keyword)

    return edge.Filter(must=[edge.FieldCondition(c.field.key, match=match(c.field.match)) for c in message.must])


def fields(request):
    return list(request.with_payload.include.fields)


def retrieved(record):
    point = pb.RetrievedPoint(id=pb.PointId(uuid=str(record.id)), payload=payload_to_grpc(record.payload))
    if record.vector:
        point.vectors.vector.dense.data.extend(record.vector)
    return point


def update(request, operation):
    shard(request).update(operation)
    status = pb.UpdateStatus.Completed if request.wait else pb.UpdateStatus.Acknowledged
    return pb.PointsOperationResponse(result=pb.UpdateResult(status=status))


class Collections(pb.CollectionsServicer):
    @rpc
    def List(request):
        return pb.ListCollectionsResponse(collections=[pb.CollectionDescription(name=name) for name in shards])

    @rpc
    def Create(request):
        name = request.collection_name
        if re.search(r'[<>:"/\\|?*]', name):
            raise Refusal(grpc.StatusCode.INVALID_ARGUMENT, "collection name has a forbidden character")
        if name in shards:
            raise Refusal(grpc.StatusCode.ALREADY_EXISTS, f"Collection `{name}` already exists!")
        Path(folder, f"{name}.request").write_bytes(request.SerializeToString())
        path(request).mkdir()
        shards[name] = edge.EdgeShard.create(str(path(request)), config(name))
        return pb.CollectionOperationResponse(result=True)

    @rpc
    def Update(request):
        name, wanted = request.collection_name, request.optimizers_config
        shard(request).close()
        optimizers = edge.EdgeOptimizersConfig(wanted.deleted_threshold, wanted.vacuum_min_vector_number)
        shards[name] = edge.EdgeShard.load(str(path(request)), config(name, optimizers))
        return pb.CollectionOperationResponse(result=True)

    @rpc
    def Get(request):
        # A server optimizes in the background. The bare engine does so when asked.
        status = pb.CollectionStatus.Yellow if shard(request).optimize() else pb.CollectionStatus.Green
        return pb.GetCollectionInfoResponse(result=pb.CollectionInfo(status=status))

    @rpc
    def Delete(request):
        existed = request.collection_name in shards
        if existed:
            shards.pop(request.collection_name).close()
            shutil.rmtree(path(request))
        return pb.CollectionOperationResponse(result=existed)


class Points(pb.PointsServicer):
    @rpc
    def CreateFieldIndex(request):
        wanted = request.field_index_params.keyword_index_params
        schema = edge.KeywordIndexParams(is_tenant=wanted.is_tenant)
        return update(request, edge.UpdateOperation.create_field_index(request.field_name, schema))

    @rpc
    def Upsert(request):
        points = [
            edge.Point(p.id.uuid, list(p.vectors.vector.dense.data), grpc_to_payload(p.payload)) for p in request.points
        ]
        return update(request, edge.UpdateOperation.upsert_points(points))

    @rpc
    def Delete(request):
        if request.points.HasField("filter"):
            return update(request, edge.UpdateOperation.delete_points_by_filter(to_filter(request.points.filter)))
        return update(request, edge.UpdateOperation.delete_points([i.uuid for i in request.points.points.ids]))

    @rpc
    def Get(request):
        records = shard(request).retrieve([i.uuid for i in request.ids], fields(request), request.with_vectors.enable)
        return pb.GetResponse(result=map(retrieved, records))

    @rpc
    def Scroll(request):
        scroll = edge.ScrollRequest(
            request.offset.uuid or None, request.limit, to_filter(request.filter), fields(request), False
        )
        records, following = shard(request).scroll(scroll)
        return pb.ScrollResponse(
            result=map(retrieved, records), next_page_offset=following and pb.PointId(uuid=str(following))
        )

    @rpc
    def Query(request):
        nearest = edge.Query.Nearest(list(request.query.nearest.dense.data))
        query = edge.QueryRequest(
            request.limit, query=nearest, filter=to_filter(request.filter), with_payload=fields(request)
        )
        found = shard(request).query(query)
        return pb.QueryResponse(
            result=[pb.ScoredPoint(score=p.score, payload=payload_to_grpc(p.payload)) for p in found]
        )


server = grpc.server(ThreadPoolExecutor(1))
pb.add_CollectionsServicer_to_server(Collections(), server)
pb.add_PointsServicer_to_server(Points(), server)
if tls:
    certificate, private_key = (Path(name).read_bytes() for name in tls)
    port = server.add_secure_port(f"127.0.0.1:{port}", grpc.ssl_server_credentials([(private_key, certificate)]))
else:
    port = server.add_insecure_port(f"127.0.0.1:{port}")
server.start()
print(port, flush=True)
sys.stdin.read()
server.stop(None).wait()
