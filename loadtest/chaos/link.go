package main

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// link is the network between one process and the engines: a TCP proxy on loopback for each.
type link struct {
	delay atomic.Int64 // Nanoseconds, each way.
	// passing is locked while the link is cut. Bytes then go nowhere, and nothing is closed.
	passing sync.RWMutex

	mu        sync.Mutex
	listeners []net.Listener
	conns     map[net.Conn]bool
}

// to returns an address that leads to the target over this link.
func (l *link) to(target string) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	l.listeners = append(l.listeners, listener)
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(near, target)
		}
	}()
	return listener.Addr().String(), nil
}

func (l *link) carry(near net.Conn, target string) {
	defer func() { _ = near.Close() }()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	l.mu.Lock()
	l.conns[near] = true
	l.mu.Unlock()

	ended := make(chan struct{}, 2)
	go func() { l.pump(far, near); ended <- struct{}{} }()
	go func() { l.pump(near, far); ended <- struct{}{} }()
	<-ended
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.conns, near)
}

// pump delays each piece from when it was read, so a delay does not also narrow the link.
func (l *link) pump(to io.Writer, from io.Reader) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		buffer := make([]byte, 32<<10)
		for {
			n, err := from.Read(buffer)
			pieces <- piece{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(l.delay.Load()))}
			if err != nil {
				return
			}
		}
	}()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		l.passing.RLock()
		_, _ = to.Write(p.data) // The other pump ends the connection.
		l.passing.RUnlock()
	}
}

// cut holds every byte until undo is called. With reset, that drops what was held and breaks the
// connections. Without, it delivers the bytes late, as a healed partition does.
func (l *link) cut() (undo func(reset bool)) {
	l.passing.Lock()
	return func(reset bool) {
		if reset {
			l.reset()
		}
		l.passing.Unlock()
	}
}

func (l *link) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn := range l.conns {
		_ = conn.Close()
	}
}

func (l *link) close() {
	for _, listener := range l.listeners {
		_ = listener.Close()
	}
	l.reset()
}
