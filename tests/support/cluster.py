"""A real Slurm with one node, and its munge, that live in one folder and listen on loopback."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import time

SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"
PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch", "squeue", "scontrol", "scancel", "sinfo"]
MAX_ARRAY_SIZE = 6
CORES = 8

CONFIG = """
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MaxArraySize={max_array_size}
NodeName=node NodeHostname={host} NodeAddr={address} CPUs={cores} RealMemory=8000
PartitionName=main Nodes=node Default=YES PriorityTier=2
PartitionName=spare Nodes=node PriorityTier=1
"""


class Unavailable(Exception):
    pass


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.1)
    return value


def free_ports(address, count):
    sockets = [socket.create_server((address, 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.daemons = []
        # Nothing of a real cluster that the machine may belong to.
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SLURM", "SBATCH_", "SQUEUE_", "SCANCEL_", "SINFO_"))
        } | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": SEARCH_PATH}

    def __call__(self, *words, check=True):
        done = subprocess.run(words, env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout

    def start(self):
        if missing := [name for name in PROGRAMS if not shutil.which(name, path=SEARCH_PATH)]:
            raise Unavailable(f"Slurm or munge is absent: no {missing[0]}")
        if os.geteuid() != 0:
            raise Unavailable("slurmd needs root")
        self._configure()
        try:
            self._start_munge()
            self._spawn("slurmctld", "-D", "-c", "-i")
            self._spawn("slurmd", "-D", "-N", "node")
            self._await(lambda: "idle" in self("sinfo", "-h", "-o", "%t", check=False).split())
        except TimeoutError:
            raise Unavailable(f"Slurm cannot run here: {self._last_words()}") from None

    def stop(self):
        try:
            if len(self.daemons) == 3 and self._is_alive():
                self.cancel_all()
        finally:
            for daemon in reversed(self.daemons):
                daemon.terminate()
                daemon.wait()

    def tasks(self, *options, field="%i"):
        return self("squeue", "-h", "-r", "-o", field, *options).split()

    def cancel_all(self):
        if tasks := self.tasks():
            self("scancel", *tasks, check=False)
            wait_until(lambda: not self.tasks())

    def _configure(self):
        host = socket.gethostname()
        try:
            address = socket.gethostbyname(host)
        except OSError:
            raise Unavailable("Slurm cannot run here: the host's name has no address") from None
        # Slurm can listen on the address of the host's name, or on all addresses.
        if not ipaddress.ip_address(address).is_loopback:
            raise Unavailable("Slurm would listen beyond loopback, where the host's name leads")
        for name in ("state", "spool"):
            (self.folder / name).mkdir()
        (self.folder / "slurm.conf").write_text(
            CONFIG.format(
                host=host.split(".")[0],
                address=address,
                ports=free_ports(address, 2),
                user=getpass.getuser(),
                folder=self.folder,
                max_array_size=MAX_ARRAY_SIZE,
                cores=CORES,
            )
        )

    def _start_munge(self):
        key = self.folder / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        self.folder.chmod(0o755)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        self._spawn("munged", "-F", *(f"--{o}={self.folder}/munge.{f}" for o, f in files.items()))
        self._await((self.folder / "munge.socket").exists)

    def _spawn(self, *words):
        with open(self.folder / f"{words[0]}.log", "w") as log:
            self.daemons.append(
                subprocess.Popen(words, env=self.env, cwd=self.folder, stdout=log, stderr=log)
            )

    def _is_alive(self):
        return all(daemon.poll() is None for daemon in self.daemons)

    def _await(self, condition):
        wait_until(lambda: not self._is_alive() or condition(), 30)
        if not self._is_alive():
            raise TimeoutError

    def _last_words(self):
        return [log.read_text().splitlines()[-2:] for log in sorted(self.folder.glob("*.log"))]
