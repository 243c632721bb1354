"""Limits on input, each far above real use. docs/security.md lists them."""

HUB_FILE_BYTES = 2_000_000
CONTRACT_BYTES = 20_000_000
CONTRACT_VALUES = 5_000_000  # counted with aliases expanded
EVIDENCE_BYTES = 50_000_000
YAML_DEPTH = 64
YAML_NODES = 500_000  # counted with aliases expanded
TASKS = 10_000
SOURCE_BYTES = 5_000_000
REPLY_CHARS = 2_000_000
OUTPUT_BYTES = 20_000_000
PROCESSES = 512  # at once, of one confined command
