//! The MPI calls that the transport makes. Once MPI is finalised they fail, where MPI would abort.

#![expect(non_snake_case, reason = "the names are MPI's")]

use std::ffi::{CStr, c_int, c_void};
use std::io;
use std::mem::transmute;
use std::ptr::{self, NonNull};
use std::sync::RwLock;

use offload_process::sync::unpoisoned;

use super::library::{Constants, Handle, Library};

pub const THREAD_MULTIPLE: c_int = 3;

pub type Rank = c_int;
pub type Tag = c_int;
/// It takes a communicator, a key and two pointers.
pub type DeleteFunction = extern "C" fn(Handle, c_int, usize, usize) -> c_int;

macro_rules! functions {
    ($($name:ident($($type:ty),*);)*) => {
        struct Functions {
            $($name: unsafe extern "C" fn($($type),*) -> c_int,)*
        }

        impl Functions {
            fn resolve(library: Library) -> io::Result<Self> {
                Ok(Self {$($name: {
                    let name = CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes());
                    let address = library.require(name.expect("one NUL, at the end"))?;
                    // SAFETY: the standard gives the function this type.
                    unsafe { transmute::<NonNull<c_void>, unsafe extern "C" fn($($type),*) -> c_int>(address) }
                },)*})
            }
        }
    };
}

functions! {
    MPI_Initialized(&mut c_int);
    MPI_Finalized(&mut c_int);
    MPI_Init_thread(*mut c_int, *mut c_void, c_int, &mut c_int);
    MPI_Query_thread(&mut c_int);
    MPI_Finalize();
    MPI_Abort(Handle, c_int);
    MPI_Error_string(c_int, *mut u8, &mut c_int);

    MPI_Comm_rank(Handle, &mut Rank);
    MPI_Comm_size(Handle, &mut c_int);
    MPI_Comm_split(Handle, c_int, c_int, &mut Handle);
    MPI_Comm_free(&mut Handle);
    MPI_Comm_set_errhandler(Handle, Handle);
    MPI_Comm_create_keyval(usize, DeleteFunction, &mut c_int, usize);
    MPI_Comm_set_attr(Handle, c_int, usize);
    MPI_Allgather(&Rank, c_int, Handle, *mut Rank, c_int, Handle, Handle);

    MPI_Isend(*const u8, c_int, Handle, Rank, Tag, Handle, &mut Handle);
    MPI_Issend(*const u8, c_int, Handle, Rank, Tag, Handle, &mut Handle);
    MPI_Irecv(*mut u8, c_int, Handle, Rank, Tag, Handle, &mut Handle);
    MPI_Test(&mut Handle, &mut c_int, Handle);
    MPI_Cancel(&mut Handle);
}

/// Every use passes live handles, and buffers of the stated length.
macro_rules! call {
    ($mpi:expr, $name:ident($($argument:expr),*)) => {{
        let is_usable = unpoisoned($mpi.is_usable.read());
        // SAFETY: as above, and MPI is not finalised while the lock is held.
        match is_usable.then(|| unsafe { ($mpi.functions.$name)($($argument),*) }) {
            Some(0) => Ok(()),
            code => Err($mpi.failure(stringify!($name), code)),
        }
    }};
}

/// A transfer, until it is seen to have ended. The default is none.
#[derive(Default)]
pub struct Request(Option<Handle>);

impl Request {
    pub fn is_pending(&self) -> bool {
        self.0.is_some()
    }
}

pub struct Mpi {
    functions: Functions,
    constants: Constants,
    is_usable: RwLock<bool>,
}

impl Mpi {
    pub fn of(library: Library) -> io::Result<Self> {
        let functions = Functions::resolve(library)?;
        Ok(Self { functions, constants: library.constants()?, is_usable: RwLock::new(true) })
    }

    #[cold]
    fn failure(&self, call: &str, code: Option<c_int>) -> io::Error {
        let Some(code) = code else { return io::Error::other("MPI has been finalised") };
        let (mut text, mut length) = ([0; 1024], 0);
        // SAFETY: both families' texts are shorter.
        unsafe { (self.functions.MPI_Error_string)(code, text.as_mut_ptr(), &mut length) };
        io::Error::other(format!("{call} failed: {}", String::from_utf8_lossy(&text[..length as usize])))
    }

    pub fn is_initialised(&self) -> bool {
        let mut flag = 0;
        call!(self, MPI_Initialized(&mut flag)).is_ok() && flag != 0
    }

    pub fn is_finalised(&self) -> bool {
        let mut flag = 0;
        call!(self, MPI_Finalized(&mut flag)).is_err() || flag != 0
    }

    pub fn initialise(&self) -> io::Result<()> {
        call!(self, MPI_Init_thread(ptr::null_mut(), ptr::null_mut(), THREAD_MULTIPLE, &mut 0))?;
        call!(self, MPI_Comm_set_errhandler(self.constants.world, self.constants.errors_return))
    }

    pub fn thread_level(&self) -> io::Result<c_int> {
        let mut level = 0;
        call!(self, MPI_Query_thread(&mut level)).map(|()| level)
    }

    /// Has `MPI_Finalize` call `function` first, while all of MPI still works.
    pub fn before_finalising(&self, function: DeleteFunction) -> io::Result<()> {
        extern "C" fn never_copy(
            _: Handle,
            _: c_int,
            _: usize,
            _: usize,
            _: usize,
            copy: &mut c_int,
        ) -> c_int {
            *copy = 0;
            0
        }
        let mut key = 0;
        call!(self, MPI_Comm_create_keyval(never_copy as *const () as usize, function, &mut key, 0))?;
        call!(self, MPI_Comm_set_attr(self.constants.this_process, key, 0))
    }

    /// Waits for the calls under way, and refuses later ones. Gives false if that had been done.
    pub fn retire(&self) -> bool {
        std::mem::take(&mut *unpoisoned(self.is_usable.write()))
    }

    /// Waits for every other rank to do the same.
    pub fn finalise(&self) {
        if self.retire() {
            // SAFETY: no other call is under way, and none follows.
            unsafe { (self.functions.MPI_Finalize)() };
        }
    }

    pub fn end_job(&self) -> ! {
        let _ = call!(self, MPI_Abort(self.constants.world, 1));
        // SAFETY: it only ends the process.
        unsafe { libc::_exit(1) }
    }

    pub fn rank(&self) -> io::Result<Rank> {
        let mut rank = 0;
        call!(self, MPI_Comm_rank(self.constants.world, &mut rank)).map(|()| rank)
    }

    pub fn size(&self) -> io::Result<c_int> {
        self.size_of(self.constants.world)
    }

    fn size_of(&self, communicator: Handle) -> io::Result<c_int> {
        let mut size = 0;
        call!(self, MPI_Comm_size(communicator, &mut size)).map(|()| size)
    }

    /// Takes part in a split of the world, and gives the ranks of the same colour, in order.
    pub fn split(&self, colour: c_int) -> io::Result<Vec<Rank>> {
        let (rank, mut part) = (self.rank()?, Handle::default());
        call!(self, MPI_Comm_split(self.constants.world, colour, rank, &mut part))?;
        let mut ranks = vec![0; self.size_of(part)? as usize];
        let (each, byte) = (size_of::<Rank>() as c_int, self.constants.byte);
        call!(self, MPI_Allgather(&rank, each, byte, ranks.as_mut_ptr(), each, byte, part))?;
        call!(self, MPI_Comm_free(&mut part)).map(|()| ranks)
    }

    /// # Safety
    /// `bytes`, below 2 GiB, stay where and as they are while the request is pending.
    pub unsafe fn send(&self, to: Rank, tag: Tag, bytes: &[u8]) -> io::Result<Request> {
        let (Constants { byte, world, .. }, mut request) = (&self.constants, Handle::default());
        call!(self, MPI_Isend(bytes.as_ptr(), bytes.len() as c_int, *byte, to, tag, *world, &mut request))?;
        Ok(Request(Some(request)))
    }

    /// The request is pending until the receiver has come to this message.
    pub fn send_for_receipt(&self, to: Rank, tag: Tag, bytes: &'static [u8]) -> io::Result<Request> {
        let (Constants { byte, world, .. }, mut request) = (&self.constants, Handle::default());
        call!(self, MPI_Issend(bytes.as_ptr(), bytes.len() as c_int, *byte, to, tag, *world, &mut request))?;
        Ok(Request(Some(request)))
    }

    /// # Safety
    /// `into`, below 2 GiB, stays where it is, unused, while the request is pending.
    pub unsafe fn receive(&self, from: Option<Rank>, tag: Tag, into: &mut [u8]) -> io::Result<Request> {
        let (Constants { byte, world, any_source, .. }, mut request) = (&self.constants, Handle::default());
        let (from, length) = (from.unwrap_or(*any_source), into.len() as c_int);
        call!(self, MPI_Irecv(into.as_mut_ptr(), length, *byte, from, tag, *world, &mut request))?;
        Ok(Request(Some(request)))
    }

    /// It also lets MPI make progress.
    pub fn has_ended(&self, request: &mut Request) -> io::Result<bool> {
        let Some(mut handle) = request.0.take() else { return Ok(true) };
        let mut flag = 0;
        call!(self, MPI_Test(&mut handle, &mut flag, self.constants.status_ignore))?;
        request.0 = (flag == 0).then_some(handle);
        Ok(flag != 0)
    }

    /// Ends a receive that no message has matched.
    pub fn cancel(&self, request: &mut Request) -> io::Result<()> {
        if let Some(handle) = &mut request.0 {
            call!(self, MPI_Cancel(handle))?;
        }
        self.has_ended(request).map(drop)
    }
}
