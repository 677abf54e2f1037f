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

	// quantisedMatMul is one of ONNX Runtime's own operators, which are in runtimeDomain.
	quantisedMatMul = "DynamicQuantizeMatMul"
	runtimeDomain   = "com.microsoft"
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
	b, err := readBERT(dir)
	if err != nil {
		return nil, err
	}
	x := b.embeddings()
	for i := range b.Layers {
		x = b.layer(i, x, x)
	}
	return b.finish(x)
}

// bert writes the parts of a BERT into a graph.
type bert struct {
	bertConfig
	graph
	// prefix begins the names of the encoder's weights.
	prefix string
	// dense adds the linear layer of that name.
	dense func(x, name string) string
}

func readBERT(dir string) (*bert, error) {
	b := &bert{}
	doc, err := os.ReadFile(filepath.Join(dir, "config.json"))
	if err == nil {
		err = json.Unmarshal(doc, &b.bertConfig)
	}
	if err != nil {
		return nil, fmt.Errorf("read config.json: %w", err)
	}
	if b.Type != "bert" || b.Activation != "gelu" || b.Heads < 1 || b.Layers > maxLayers {
		return nil, fmt.Errorf("config.json describes a %q model; only BERT with GELU runs from %s, so export it to ONNX", b.Type, weightsFile)
	}
	if err := b.readHeader(filepath.Join(dir, weightsFile)); err != nil {
		return nil, fmt.Errorf("read %s: %w", weightsFile, err)
	}
	b.dense = b.exactDense
	return b, nil
}

func (g *graph) exactDense(x, name string) string {
	return g.node("Gemm", []string{x, g.weight(name + ".weight"), g.weight(name + ".bias")}, intAttribute("transB", 1))
}

// embeddings declares the network's inputs, and gives a row for each token.
func (b *bert) embeddings() string {
	lookUp := func(table, input string) string {
		b.body = b.body.bytes(11, valueInfo(input, elementInt64))
		rows := b.op("Gather", b.weight(b.prefix+"embeddings."+table+"_embeddings.weight"), input)
		return b.op("Reshape", rows, b.shape(-1, b.Width))
	}
	x := b.op("Add", lookUp("word", "input_ids"), lookUp("token_type", "token_type_ids"))
	return b.addAndNormalise(x, lookUp("position", "position_ids"), b.prefix+"embeddings")
}

// layer takes the rows x, which are some or all of the tokens' rows, through one layer.
func (b *bert) layer(i int, x, all string) string {
	layer := b.prefix + "encoder.layer." + strconv.Itoa(i)
	split := b.shape(-1, b.Heads, b.Width/b.Heads)
	scale := b.floats(nil, float32(math.Pow(float64(b.Width/b.Heads), -0.5)))
	heads := func(rows, name string, order ...int64) string {
		return b.transpose(b.op("Reshape", b.dense(rows, layer+".attention.self."+name), split), order...)
	}
	attention := b.op("Softmax", b.op("Mul", b.op("MatMul", heads(x, "query", 1, 0, 2), heads(all, "key", 1, 2, 0)), scale))
	attended := b.transpose(b.op("MatMul", attention, heads(all, "value", 1, 0, 2)), 1, 0, 2)
	attended = b.op("Reshape", attended, b.shape(-1, b.Width))
	x = b.addAndNormalise(b.dense(attended, layer+".attention.output.dense"), x, layer+".attention.output")
	hidden := b.op("Gelu", b.dense(x, layer+".intermediate.dense"))
	return b.addAndNormalise(b.dense(hidden, layer+".output.dense"), x, layer+".output")
}

func (b *bert) addAndNormalise(x, y, name string) string {
	inputs := []string{b.op("Add", x, y), b.weight(name + ".LayerNorm.weight"), b.weight(name + ".LayerNorm.bias")}
	return b.node("LayerNormalization", inputs, floatAttribute("epsilon", b.Epsilon))
}

// graph is an ONNX GraphProto being written. Field numbers are those of onnx.proto.
type graph struct {
	body   message
	values int
	stored map[string]storedTensor
	path   string // Of the weights' file.
	start  int64  // Where the weights begin in their file.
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
	g.path = path
	g.start = 8 + int64(size)
	return json.NewDecoder(io.LimitReader(f, int64(size))).Decode(&g.stored)
}

// finish returns the serialised network that computes output.
func (g *graph) finish(output string) ([]byte, error) {
	const irVersion, operatorSet = 9, 20
	body := g.body.text(2, "bert").bytes(12, valueInfo(output, elementFloat))
	model := message{}.number(1, irVersion).bytes(7, body).bytes(8, message{}.number(2, operatorSet))
	return model.bytes(8, message{}.text(1, runtimeDomain).number(2, 1)), g.err
}

func (g *graph) transpose(x string, order ...int64) string {
	return g.node("Transpose", []string{x}, intsAttribute("perm", order))
}

func (g *graph) newName() string {
	g.values++
	return "v" + strconv.Itoa(g.values)
}

func (g *graph) op(kind string, inputs ...string) string { return g.node(kind, inputs) }

func (g *graph) node(kind string, inputs []string, attributes ...message) string {
	output := g.newName()
	node := message{}.text(2, output).text(4, kind)
	if kind == quantisedMatMul {
		node = node.text(7, runtimeDomain)
	}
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

func (g *graph) floats(shape []int64, values ...float32) string {
	var raw []byte
	for _, value := range values {
		raw = binary.LittleEndian.AppendUint32(raw, math.Float32bits(value))
	}
	return g.constant(elementFloat, shape, raw)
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
