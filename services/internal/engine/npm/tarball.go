package npm

import (
	"archive/tar"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
)

func verify(tarball, integrity string) error {
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()

	hash := sha512.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := "sha512-" + base64.StdEncoding.EncodeToString(hash.Sum(nil)); got != integrity {
		return fmt.Errorf("%w: the registry sent %s, but %s is pinned", ErrChecksum, got, integrity)
	}
	return nil
}

// extract copies one file out of the tarball and syncs it, so that a later rename publishes all of it.
func extract(tarball, name, target string) error {
	file, err := os.Open(tarball)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("read the package: %w", err)
	}

	tarReader := tar.NewReader(unzipped)
	for {
		header, err := tarReader.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("the package has no file %s", name)
		}
		if err != nil {
			return fmt.Errorf("read the package: %w", err)
		}
		// Everything sits in one top folder, whose name npm ignores.
		if _, inside, _ := strings.Cut(header.Name, "/"); inside == name && header.Typeflag == tar.TypeReg {
			break
		}
	}

	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, tarReader)
	return errors.Join(err, out.Sync(), out.Close())
}
