package access

import (
	"context"
	"errors"
)

// OfHousehold names a household's valid tokens, sorted.
func (t *Tokens) OfHousehold(ctx context.Context, household string) ([]string, error) {
	tokens, err := t.List(ctx)
	var names []string
	for _, token := range tokens {
		if token.Household == household && token.Revoked.IsZero() {
			names = append(names, token.Name)
		}
	}
	return names, err
}

// RevokeHousehold revokes all of a household's tokens, and returns their names.
func (t *Tokens) RevokeHousehold(ctx context.Context, household string) ([]string, error) {
	names, err := t.OfHousehold(ctx, household)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		// Another request may have revoked it meanwhile.
		if err := t.Revoke(ctx, name); err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	return names, nil
}
