"""What a queue manager knows of its clusters, which is only what is defined on it."""

from collections.abc import Iterator, Mapping

from qmgr.engine.definition import Definition
from qmgr.engine.manager import QueueManager
from qmgr.mqi.errors import MQError, NotFound
from qmgr.mqi.names import quote
from qmgr.mqi.reasons import Reason
from qmgr.objects.channels import CHANNEL
from qmgr.objects.command import Command, Verb
from qmgr.objects.kinds import Value, members
from qmgr.objects.settings import NAMELIST
from qmgr.objects.system import CLUSTER_TRANSMISSION_QUEUE


class Clusters:
    def __init__(self, manager: QueueManager) -> None:
        self._manager = manager
        self._suspended = manager.core.shelf("suspended", bool)

    def named_by(
        self, values: Mapping[str, Value], one: str = "CLUSTER", many: str = "CLUSNL"
    ) -> tuple[str, ...]:
        namelist = self._manager.catalogues[NAMELIST].definitions.get(str(values.get(many)))
        if namelist:
            return members(namelist.values["NAMES"])
        return (str(values[one]),) if values.get(one) else ()

    def suspend_or_resume(self, command: Command) -> None:
        if namelist := command.options.get("CLUSNL"):
            self._manager.catalogues[NAMELIST].find(str(namelist))
        for cluster in self.named_by(command.options):
            if command.verb is Verb.SUSPEND:
                self._suspended.put(cluster, True)
            else:
                self._suspended.drop(cluster)

    def remove_member(self, command: Command) -> None:
        own, cluster = self._manager.core.definition, command.name or ""
        if cluster not in self.named_by(own.values, "REPOS", "REPOSNL"):
            cause = f"{own.name} is not a full repository of cluster {quote(cluster)}"
            raise MQError(Reason.CONFIGURATION_ERROR, cause)
        member = str(command.options.get("QMNAME") or command.options["QMID"])
        cause = f"{own.name} knows no other member of cluster {quote(cluster)}"
        raise NotFound(Reason.UNKNOWN_OBJECT_NAME, member, cause)

    def sharing(self, definition: Definition) -> Iterator[dict[str, Value]]:
        """How each of its clusters would list an object of ours."""
        own, values = self._manager.core.definition, definition.values
        for cluster in self.named_by(values):
            yield {
                "CLUSTER": cluster,
                "CLUSQMGR": own.name,
                "QMID": own.values["QMID"],
                "CLUSDATE": values["ALTDATE"],
                "CLUSTIME": values["ALTTIME"],
            }

    def members(self) -> Iterator[dict[str, Value]]:
        """Ourselves, for each cluster-receiver; and the address of each cluster-sender."""
        own = self._manager.core.definition
        repository_of = self.named_by(own.values, "REPOS", "REPOSNL")
        for channel in list(self._manager.catalogues[CHANNEL].definitions.values()):
            for shared in self.sharing(channel):
                kind, cluster = channel.text("CHLTYPE"), str(shared["CLUSTER"])
                row = {**channel.values, **shared, "DEFTYPE": kind}
                if kind == "CLUSRCVR":
                    row["QMTYPE"] = "REPOS" if cluster in repository_of else "NORMAL"
                    row["SUSPEND"] = "YES" if cluster in self._suspended else "NO"
                    row["VERSION"] = own.values["VERSION"]
                else:
                    row["CLUSQMGR"] = row["QMID"] = f"SYSTEM.TEMPQMGR.{row['CONNAME']}"
                    row.update(QMTYPE="REPOS", SUSPEND="NO", VERSION="")
                    row["XMITQ"] = CLUSTER_TRANSMISSION_QUEUE
                yield row
