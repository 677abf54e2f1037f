package embed

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// Most sentence encoders are published as BERT weights in a safetensors file, with no ONNX
// export. This file writes the ONNX graph of BERT around such a file, whose weights ONNX Runtime
// then reads in place.

const (
	weightsFile    = "model.safetensors"
	maxHeaderBytes = 16 << 20
	maxLayers      = 64
)

type bertConfig struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Width      int64   `json:"hidden_size"`
	Heads      int64   `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

type storedTensor struct {
	Type    string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// bertNetwork returns the serialised network for the config.json and model.safetensors in dir.
func bertNetwork(dir string) ([]byte, error) {
	var c bertConfig
	doc, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if err == nil {
		err = json.Unmarshal(doc, &c)
	}
	if err != nil {
		return nil, fmt.Errorf("read config.json: %w", err)
	}
	if c.Type != "bert" || c.Activation != "gelu" || c.Heads < 1 || c.Layers > maxLayers {
		return nil, fmt.Errorf("config.json describes a %q model; only BERT with GELU runs from %s, so export it to ONNX", c.Type, weightsFile)
	}
	g := &graph{}
	if err := g.readHeader(filepath.Join(dir, weightsFile)); err != nil {
		return nil, fmt.Errorf("read %s: %w", weightsFile, err)
	}

	flat := g.shape(-1, c.Width)
	split := g.shape(-1, c.Heads, c.Width/c.Heads)
	scale := g.constant(elementFloat, nil,
		binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(math.Pow(float64(c.Width/c.Heads), -0.5)))))
	dense := func(x, name string) string {
		return g.node("Gemm", []string{x, g.weight(name + ".weight"), g.weight(name + ".bias")}, intAttribute("transB", 1))
	}
	addAndNormalise := func(x, y, name string) string {
		inputs := []string{g.op("Add", x, y), g.weight(name + ".LayerNorm.weight"), g.weight(name + ".LayerNorm.bias")}
		return g.node("LayerNormalization", inputs, floatAttribute("epsilon", c.Epsilon))
	}
	transpose := func(x string, order ...int64) string {
		return g.node("Transpose", []string{x}, intsAttribute("perm", order))
	}
	lookUp := func(table, input string) string {
		g.body = g.body.bytes(11, valueInfo(input, elementInt64))
		return g.op("Reshape", g.op("Gather", g.weight("embeddings."+table+"_embeddings.weight"), input), flat)
	}

	x := g.op("Add", lookUp("word", "input_ids"), lookUp("token_type", "token_type_ids"))
	x = addAndNormalise(x, lookUp("position", "position_ids"), "embeddings")
	for i := range c.Layers {
		layer := "encoder.layer." + strconv.Itoa(i)
		heads := func(name string, order ...int64) string {
			return transpose(g.op("Reshape", dense(x, layer+".attention.self."+name), split), order...)
		}
		attention := g.op("Softmax", g.op("Mul", g.op("MatMul", heads("query", 1, 0, 2), heads("key", 1, 2, 0)), scale))
		attended := g.op("Reshape", transpose(g.op("MatMul", attention, heads("value", 1, 0, 2)), 1, 0, 2), flat)
		x = addAndNormalise(dense(attended, layer+".attention.output.dense"), x, layer+".attention.output")
		hidden := g.op("Gelu", dense(x, layer+".intermediate.dense"))
		x = addAndNormalise(dense(hidden, layer+".output.dense"), x, layer+".output")
	}

	const irVersion, operatorSet = 9, 20
	body := g.body.text(2, "bert").bytes(12, valueInfo(x, elementFloat))
	return message{}.number(1, irVersion).bytes(7, body).bytes(8, message{}.number(2, operatorSet)), g.err
}

// graph is an ONNX GraphProto being written. Field numbers are those of onnx.proto.
type graph struct {
	body   message
	values int
	stored map[string]storedTensor
	start  int64 // Where the weights begin in their file.
	err    error
}

func (g *graph) readHeader(path string) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	var size uint64
	if err := binary.Read(f, binary.LittleEndian, &size); err != nil {
		return err
	}
	if size > maxHeaderBytes {
		return fmt.Errorf("its header claims %d bytes, over the limit of %d", size, maxHeaderBytes)
	}
	g.start = 8 + int64(size)
	return json.NewDecoder(io.LimitReader(f, int64(size))).Decode(&g.stored)
}

func (g *graph) newName() string {
	g.values++
	return "v" + strconv.Itoa(g.values)
}

func (g *graph) op(kind string, inputs ...string) string { return g.node(kind, inputs) }

func (g *graph) node(kind string, inputs []string, attributes ...message) string {
	output := g.newName()
	node := message{}.text(2, output).text(4, kind)
	for _, input := range inputs {
		node = node.text(1, input)
	}
	for _, attribute := range attributes {
		node = node.bytes(5, attribute)
	}
	g.body = g.body.bytes(1, node)
	return output
}

func (g *graph) weight(name string) string {
	t := g.stored[name]
	if t.Type != "F32" && g.err == nil {
		g.err = fmt.Errorf("%s has no 32-bit tensor %s", weightsFile, name)
	}
	entry := func(key, value string) message { return message{}.text(1, key).text(2, value) }
	const external = 1
	g.body = g.body.bytes(5, tensor(name, elementFloat, t.Shape).number(14, external).
		bytes(13, entry("location", weightsFile)).
		bytes(13, entry("offset", strconv.FormatInt(g.start+t.Offsets[0], 10))).
		bytes(13, entry("length", strconv.FormatInt(t.Offsets[1]-t.Offsets[0], 10))))
	return name
}

func (g *graph) constant(element int64, shape []int64, raw []byte) string {
	name := g.newName()
	g.body = g.body.bytes(5, tensor(name, element, shape).bytes(9, raw))
	return name
}

func (g *graph) shape(sizes ...int64) string {
	var raw []byte
	for _, size := range sizes {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(size))
	}
	return g.constant(elementInt64, []int64{int64(len(sizes))}, raw)
}

func tensor(name string, element int64, shape []int64) message {
	return message{}.number(1, shape...).number(2, element).text(8, name)
}

func valueInfo(name string, element int64) message {
	return message{}.text(1, name).bytes(2, message{}.bytes(1, message{}.number(1, element)))
}

func floatAttribute(name string, value float32) message {
	m := message{}.text(1, name).number(20, 1)
	return protowire.AppendFixed32(protowire.AppendTag(m, 2, protowire.Fixed32Type), math.Float32bits(value))
}

func intAttribute(name string, value int64) message {
	return message{}.text(1, name).number(20, 2).number(3, value)
}

func intsAttribute(name string, values []int64) message {
	return message{}.text(1, name).number(20, 7).number(8, values...)
}

// message is an encoded protocol buffer.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

func (m message) number(field protowire.Number, values ...int64) message {
	for _, value := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
	}
	return m
}
