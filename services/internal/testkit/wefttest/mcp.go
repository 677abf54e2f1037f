package wefttest

import (
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/weftlog/weft/services/internal/testkit"
)

// MCP runs weft mcp with some flags until the test ends. It returns a way to call a tool, which gives a refusal's text too.
func (s *Server) MCP(flags ...string) func(tool string, arguments any) string {
	s.t.Helper()
	transport := &sdk.CommandTransport{Command: s.Command(s.t.Context(), append([]string{"mcp"}, flags...)...)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(s.t.Context(), transport, nil)
	testkit.Check(s.t, err)
	s.t.Cleanup(func() { _ = session.Close() })
	return func(tool string, arguments any) string {
		s.t.Helper()
		ctx, cancel := s.deadline()
		defer cancel()
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
		testkit.Check(s.t, err)
		return result.Content[0].(*sdk.TextContent).Text
	}
}
