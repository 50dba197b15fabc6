use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{ptr, thread};

use offload_api_tests::*;

extern "C" fn constant<const VALUE: u32>() -> u32 {
    VALUE
}

fn import(name: &'static CStr, address: *mut c_void) -> ol_import_t {
    ol_import_t { Name: name.as_ptr(), Address: address }
}

/// A variable that holds `VALUE` and a function that gives it: this process's, or on a peer another program's.
fn supplies<const VALUE: u32>(on: &Fixture) -> Result<[*mut c_void; 2]> {
    if !(on.is_remote() && on.is_cpu()) {
        return Ok([Memory::host(&[VALUE]).raw(), constant::<VALUE> as _]);
    }
    let supplier = on.load("supplier")?;
    let function = supplier.kernel(&format!("function_{VALUE}"))?.info(OL_SYMBOL_INFO_KERNEL_ADDRESS)?;
    Ok([
        supplier.global(on.device, &format!("variable_{VALUE}"))?.raw(),
        ptr::without_provenance_mut(function),
    ])
}

/// All that `kernels/cpu/imports.c` needs.
fn required<const VALUE: u32>(on: &Fixture) -> Result<Vec<ol_import_t>> {
    let [variable, function] = supplies::<VALUE>(on)?;
    Ok(vec![import(c"supplied_variable", variable), import(c"supplied_function", function)])
}

fn load(on: &Fixture, imports: &[ol_import_t]) -> Result<Program> {
    load_file(on, "imports", imports)
}

fn load_file(on: &Fixture, file: &str, imports: &[ol_import_t]) -> Result<Program> {
    let (context, device, image) = (on.context.raw(), on.device.raw(), on.image(file));
    // SAFETY: both arrays come with their own lengths, and what the imports point to is never freed.
    output(|program| unsafe {
        let (start, size) = (image.as_ptr().cast(), image.len());
        ol!(olCreateProgramWithImports(
            context,
            device,
            start,
            size,
            imports.len(),
            imports.as_ptr(),
            program
        ))
    })
}

#[apply(cpu_case)]
fn each_load_binds_its_own_imports_before_its_constructors_run() -> Outcome {
    let on = Fixture::start()?;
    for (value, program) in [(5, load(&on, &required::<5>(&on)?)?), (6, load(&on, &required::<6>(&on)?)?)] {
        let out = on.alloc(12)?;
        on.launch(program, "use_imports")?.pointer(out).on(BLOCKING)?;
        on.assert_computed(out, &[value, value, on.observer()?.process_id()?]);
        on.assert_computed(program.global(on.device, "seen_by_constructor")?, &[value]);
    }
    Ok(())
}

#[apply(cpu_case)]
fn an_import_wins_over_the_c_library_and_unused_ones_are_ignored() -> Outcome {
    let on = Fixture::start()?;
    let [_, nine] = supplies::<9>(&on)?;
    let extra = [c"getpid", c"never_mentioned", c"use_imports"].map(|name| import(name, nine));
    let (program, out) = (load(&on, &[required::<5>(&on)?, extra.into()].concat())?, on.alloc(12)?);
    on.launch(program, "use_imports")?.pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &[5u32, 5, 9]);
    Ok(())
}

#[apply(cpu_case)]
fn the_first_worker_starts_while_a_constructor_holds_the_loaders_lock() -> Outcome {
    static CONSTRUCTING: AtomicBool = AtomicBool::new(false);
    static CALLED: AtomicBool = AtomicBool::new(false);
    extern "C" fn wait_for_the_call() -> u32 {
        CONSTRUCTING.store(true, Ordering::SeqCst);
        eventually(|| Ok(CALLED.load(Ordering::SeqCst))).unwrap();
        0
    }
    skip_if_remote("a peer cannot call a function of this process");
    let on = Fixture::start()?;
    let mut imports = required::<5>(&on)?;
    imports[1].Address = wait_for_the_call as _;
    let (started, has_started) = std::sync::mpsc::channel();
    let submitter = thread::spawn(move || {
        // This executable's own first uses of thread-locals take the lock too.
        on.queue.sync().unwrap();
        started.send(()).unwrap();
        eventually(|| Ok(CONSTRUCTING.load(Ordering::SeqCst))).unwrap();
        on.queue.call(|| CALLED.store(true, Ordering::SeqCst)).unwrap();
    });
    has_started.recv()?;
    load(&on, &imports)?;
    assert!(submitter.join().is_ok() && CALLED.load(Ordering::SeqCst));
    Ok(())
}

#[apply(gpu_case)]
fn a_gpu_takes_no_imports(on: &Fixture) -> Outcome {
    load_file(on, "basic", &required::<5>(on)?).refused(OL_ERRC_UNSUPPORTED);
    Ok(load_file(on, "basic", &[]).map(drop)?)
}

#[apply(cpu_case)]
fn a_missing_or_nameless_import_is_refused() -> Outcome {
    let on = Fixture::start()?;
    let mut imports = required::<5>(&on)?;
    load(&on, &imports[..1]).refused(OL_ERRC_INVALID_BINARY).mentions(&["supplied_function"]);
    imports[1].Name = ptr::null();
    load(&on, &imports).refused(OL_ERRC_INVALID_NULL_POINTER);
    Ok(())
}
