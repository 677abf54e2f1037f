package infer

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/weftlog/weft/services/internal/engine/llm"
)

const maxImageBytes = 20 << 20

var imageTypes = []string{"image/jpeg", "image/png", "image/webp", "image/gif"}

// These errors are logged, so none names the file.
var (
	errOutside      = errors.New("its uri names no file in the household's folders of llm.photos")
	errNotAnImage   = errors.New("its file is not a JPEG, PNG, WebP or GIF image")
	errLargeImage   = fmt.Errorf("its file is larger than %d MiB", maxImageBytes>>20)
	errOtherImage   = errors.New("its file does not match its sha256")
	errPrivateImage = errors.New("it has no sha256, and its file is someone's private photo")
)

// readImage returns the image that an untrusted uri names, and its SHA-256. The uri is a file URL
// or a path, and a relative one is tried in each folder. Nothing outside the folders is opened.
func readImage(folders []string, uri string) (image llm.Image, hash string, err error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "" && u.Scheme != "file" || u.Host != "" {
		return image, "", errOutside
	}
	err = errOutside
	for _, folder := range folders {
		if name, inside := nameIn(folder, filepath.FromSlash(u.Path)); inside && err != nil {
			image.Data, err = readInside(folder, name)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return image, "", err
	}

	image.MediaType = http.DetectContentType(image.Data)
	if !slices.Contains(imageTypes, image.MediaType) {
		return image, "", errNotAnImage
	}
	sum := sha256.Sum256(image.Data)
	return image, hex.EncodeToString(sum[:]), nil
}

func nameIn(folder, path string) (name string, inside bool) {
	if !filepath.IsAbs(path) {
		return path, filepath.IsLocal(path)
	}
	name, err := filepath.Rel(folder, path)
	return name, err == nil && filepath.IsLocal(name)
}

// readInside follows no link that leaves the folder.
func readInside(folder, name string) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()

	// Opening a pipe would wait for ever.
	if info, err := root.Stat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errNotAnImage
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	data, err := io.ReadAll(io.LimitReader(file, maxImageBytes+1))
	if len(data) > maxImageBytes {
		return nil, errLargeImage
	}
	return data, err
}
