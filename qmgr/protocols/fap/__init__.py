"""The protocol of IBM MQ's own clients. docs/java-protocol.md describes it."""
