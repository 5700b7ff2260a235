// Package agenttest drives the real Claude Code, Codex and Gemini CLI against a scripted model on
// loopback. make test-clients installs the three and runs its tests, which are otherwise skipped.
package agenttest
