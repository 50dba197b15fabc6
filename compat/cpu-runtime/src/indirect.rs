//! Calls through a host's function pointer or virtual table.

/// A range of host addresses, and where it starts on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Target {
    pub host: usize,
    pub size: usize,
    pub device: usize,
}

impl Target {
    /// Otherwise it is a virtual table.
    pub fn is_function(&self) -> bool {
        self.size == 1
    }
}

/// Where `host` is on the device. An address that is in none of the targets, which are in order, stays as it is.
#[inline]
pub fn translate(targets: &[Target], host: usize) -> usize {
    let candidate = targets[..targets.partition_point(|target| target.host <= host)].last();
    candidate.filter(|it| host - it.host < it.size).map_or(host, |it| it.device + (host - it.host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_inside_a_target_change() {
        let targets = [Target { host: 10, size: 1, device: 500 }, Target { host: 20, size: 16, device: 100 }];
        let hosts = [0, 10, 11, 20, 28, 36];
        assert_eq!(hosts.map(|host| translate(&targets, host)), [0, 500, 11, 100, 108, 36]);
    }
}
