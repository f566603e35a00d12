"""Stand-ins for the kernel's files about GPUs, which sanrun reads under SANRUN_SYSROOT."""

from pathlib import Path

CPU_NODES = 2
GPU_MEMORY = 64 << 30


def kfd_version(arch):
    """gfx90a is 90010: a decimal major, then one hexadecimal digit each for the minor and the step."""
    digits = arch.removeprefix("gfx")
    return int(digits[:-2]) * 10000 + int(digits[-2], 16) * 100 + int(digits[-1], 16)


def amd_uuid(gpu):
    return f"GPU-{0xD1CE0000_0000A000 + (gpu << 32):016x}"


def nvidia_uuid(gpu):
    return f"GPU-{0xC0DA0000 + gpu:08x}-0000-4000-8000-00000000000a"


def write(root, path, text=""):
    file = Path(root) / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def properties(**values):
    return "".join(f"{key} {value}\n" for key, value in values.items())


def make_sysroot(folder, gpus=8, arch="gfx90a", denied=(), without_render_file=(), partitions=1, svm=True):
    """Writes a machine with AMD GPUs, and returns the environment that shows it to sanrun.

    `arch` is one name, or a list with one for each GPU. `denied` and `without_render_file` hold GPU numbers,
    as the host counts them. Each run of `partitions` GPUs shares one id.
    """
    archs = [arch] * gpus if isinstance(arch, str) else arch
    root = Path(folder).absolute()
    nodes = root / "sys/class/kfd/kfd/topology/nodes"
    write(root, "dev/kfd")
    write(root, "sys/module/amdgpu/version", "6.10.5\n")
    for node in range(CPU_NODES):
        write(nodes, f"{node}/properties", properties(cpu_cores_count=32, simd_count=0, gfx_target_version=0))
    for gpu, name in enumerate(archs):
        node = nodes / str(CPU_NODES + gpu)
        if gpu in denied:
            (node / "properties").mkdir(parents=True)  # listed but unreadable, even for root
            continue
        values = properties(
            cpu_cores_count=0,
            simd_count=416,
            gfx_target_version=kfd_version(name),
            drm_render_minor=128 + gpu,
            capability=0x04000000 | (0x08000000 if svm else 0),
            unique_id=int(amd_uuid(gpu // partitions)[4:], 16),
        )
        write(node, "properties", values)
        write(node, "name", "ip discovery\n")
        write(node, "mem_banks/0/properties", properties(heap_type=1, size_in_bytes=GPU_MEMORY))
        if gpu not in without_render_file:
            write(root, f"dev/dri/renderD{128 + gpu}")
    return {"SANRUN_SYSROOT": str(root)}


def make_nvidia_sysroot(folder, gpus=2, files=None, described=True, model="NVIDIA H100"):
    """The same for NVIDIA. `files` holds the GPUs that have a device file; `model` may be a list."""
    models = [model] * gpus if isinstance(model, str) else model
    root = Path(folder).absolute()
    write(root, "dev/nvidiactl")
    write(root, "dev/nvidia-uvm")
    for gpu in range(len(models)) if files is None else files:
        write(root, f"dev/nvidia{gpu}")
    if described:
        write(root, "proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15\n")
        for gpu, name in enumerate(models):
            text = f"Model: \t\t {name}\nGPU UUID: \t {nvidia_uuid(gpu)}\nDevice Minor: \t {gpu}\n"
            write(root, f"proc/driver/nvidia/gpus/0000:{8 + gpu:02x}:00.0/information", text)
    return {"SANRUN_SYSROOT": str(root)}
