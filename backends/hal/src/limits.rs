//! What back ends check before a launch, since a vendor's runtime has one error for all of it, or none.

use offload_sys::{ol_dimensions_t, ol_kernel_parameter_t};
use serde::{Deserialize, Serialize};

use crate::{Error, Geometry, Launch, Result};

/// The limits of one kernel on one device.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct KernelLimits {
    /// The most groups along each axis.
    pub grid: [u32; 3],
    /// The most threads along each axis of a group, and in all of it.
    pub group: [u32; 3],
    pub group_size: u32,
    /// What the kernel declares, and what a group can have in all.
    pub static_shared_memory: u32,
    pub shared_memory: usize,
    /// The only size of group that the kernel was compiled for.
    pub required_group: Option<[u32; 3]>,
    /// `grid` also limits the threads along each axis.
    pub grid_counts_threads: bool,
}

impl KernelLimits {
    /// `parameters` is `None` if the image does not tell.
    #[inline]
    pub fn check(&self, launch: &Launch<'_>, parameters: Option<&[ol_kernel_parameter_t]>) -> Result<()> {
        parameters.map_or(Ok(()), |parameters| check_arguments(launch, parameters))?;
        check_axes("grid", "groups", launch.geometry.groups, self.grid)?;
        self.check_group(launch.geometry.group_size, launch.geometry.shared_memory)?;
        let Geometry { groups, group_size, .. } = launch.geometry;
        let [groups, size] = [groups, group_size].map(|ol_dimensions_t { x, y, z }| [x, y, z]);
        if let Some(required) = self.required_group.filter(|&required| required != size) {
            return Err(Error::launch(format_args!(
                "it was compiled for groups of {required:?} threads, not {size:?}"
            )));
        }
        for (axis, name) in ['x', 'y', 'z'].into_iter().enumerate() {
            let (threads, most) = (u64::from(groups[axis]) * u64::from(size[axis]), self.grid[axis]);
            if self.grid_counts_threads && threads > most.into() {
                return Err(Error::launch(format_args!(
                    "its grid has {threads} threads along {name}, and may have {most}"
                )));
            }
        }
        Ok(())
    }

    /// Gives the number of threads.
    #[inline]
    pub fn check_group(&self, size: ol_dimensions_t, dynamic: usize) -> Result<u32> {
        check_axes("group", "threads", size, self.group)?;
        let (threads, most) = (size.x.saturating_mul(size.y).saturating_mul(size.z), self.group_size);
        if threads > most {
            return Err(Error::launch(format_args!(
                "a group has {threads} threads, and the kernel allows {most}"
            )));
        }
        let (declared, most) = (self.static_shared_memory as usize, self.shared_memory);
        if dynamic.saturating_add(declared) > most {
            return Err(Error::launch(format_args!(
                "it asks for {dynamic} bytes of shared memory beside the {declared} that it declares, and a group can have {most}"
            )));
        }
        Ok(threads)
    }
}

pub fn check_cooperative_grid(launch: &Launch<'_>) -> Result<()> {
    let Geometry { groups, group_size, shared_memory } = launch.geometry;
    let most = launch.kernel.max_cooperative_groups(group_size, shared_memory)?;
    let count: u128 = [groups.x, groups.y, groups.z].map(u128::from).iter().product();
    if count > most.into() {
        return Err(Error::launch(format_args!(
            "it has {count} cooperative groups, and only {most} can run at once"
        )));
    }
    Ok(())
}

/// For a plain function, which a CPU calls once.
#[inline(always)]
pub fn check_cpu_launch(launch: &Launch<'_>) -> Result<()> {
    if launch.cooperative {
        return Err(Error::Unsupported("cooperative launch of a plain function"));
    }
    if launch.geometry.shared_memory > 0 {
        let asked = launch.geometry.shared_memory;
        return Err(Error::InvalidLaunch(format!(
            "it asks for {asked} bytes of shared memory, and a plain function has none; define the kernel with OL_KERNEL"
        )));
    }
    if launch.word_arguments
        && let Some(index) = launch.arguments.values().position(|value| value.len() > size_of::<usize>())
    {
        return Err(Error::InvalidLaunch(format!("argument {index} is wider than a word")));
    }
    Ok(())
}

#[inline]
fn check_arguments(launch: &Launch<'_>, parameters: &[ol_kernel_parameter_t]) -> Result<()> {
    let (wanted, given) = (parameters.len(), launch.arguments.pointers().len());
    if wanted != given {
        return Err(Error::launch(format_args!("it takes {wanted} arguments, not {given}")));
    }
    for (index, (parameter, value)) in parameters.iter().zip(launch.arguments.values()).enumerate() {
        let (wanted, given) = (parameter.size, value.len());
        if given < wanted || given > wanted && !launch.word_arguments {
            return Err(Error::launch(format_args!(
                "argument {index} has {given} bytes, but its parameter has {wanted}"
            )));
        }
    }
    Ok(())
}

#[inline]
fn check_axes(
    whole: &str,
    parts: &str,
    ol_dimensions_t { x, y, z }: ol_dimensions_t,
    limits: [u32; 3],
) -> Result<()> {
    for ((axis, count), most) in [('x', x), ('y', y), ('z', z)].into_iter().zip(limits) {
        if count == 0 || count > most {
            return Err(Error::launch(format_args!(
                "its {whole} has {count} {parts} along {axis}, and may have 1 to {most}"
            )));
        }
    }
    Ok(())
}
