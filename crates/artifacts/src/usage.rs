//! The processor time and memory that processes have used, where the system tells.

#[derive(Debug, Clone, Copy)]
pub struct Usage {
    pub cpu_seconds: f64,
    pub peak_memory_bytes: u64,
}

#[cfg(unix)]
impl Usage {
    pub fn of_this_process() -> Option<Self> {
        Self::of(libc::RUSAGE_SELF)
    }

    /// The time of all the children that have ended, and the memory of the largest.
    pub fn of_children() -> Option<Self> {
        Self::of(libc::RUSAGE_CHILDREN)
    }

    fn of(who: libc::c_int) -> Option<Self> {
        let mut usage = std::mem::MaybeUninit::uninit();
        // SAFETY: the pointer is to a whole `rusage`, which the call has filled when it returns 0.
        let usage = unsafe { (libc::getrusage(who, usage.as_mut_ptr()) == 0).then(|| usage.assume_init()) }?;
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        Some(Self {
            cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_memory_bytes: u64::try_from(usage.ru_maxrss).ok()? * unit,
        })
    }
}

#[cfg(not(unix))]
impl Usage {
    pub fn of_this_process() -> Option<Self> {
        None
    }

    pub fn of_children() -> Option<Self> {
        None
    }
}
