package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/weftlog/weft/pkg/event"
)

// Types lists the registered custom types, by name.
func (h *Household) Types(ctx context.Context) ([]event.Registration, error) {
	page, err := call[struct{ Items []event.Registration }](ctx, h, http.MethodGet, "types", nil, nil)
	return page.Items, err
}

// RegisterType gives a custom type a schema and a meaning, in place of any that it had. It needs an owner's token.
func (h *Household) RegisterType(ctx context.Context, r event.Registration) (Written, error) {
	return call[Written](ctx, h, http.MethodPost, "types", nil, r)
}

// RemoveType takes back a custom type's registration. Its events are kept.
func (h *Household) RemoveType(ctx context.Context, name string) (Written, error) {
	return call[Written](ctx, h, http.MethodDelete, "types/"+url.PathEscape(name), nil, nil)
}
