"""The parts of dmpmqmsg. `transfer` carries messages from one of `sources` to one of `sinks`."""
