"""amqsputc: amqsput, always as a client."""

from functools import partial

from qmgr_samples import amqsput

parser = partial(amqsput.parser, client=True)
main = partial(amqsput.main, client=True)
