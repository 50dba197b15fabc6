use std::sync::Arc;

use crate::abi::{Address, Handle, OptionalOut, Out, Text};
use crate::module::{JitLog, LINKS, Link, MODULES, Module};
use crate::objects::new_handle;
use crate::settings::SETTINGS;
use crate::status::{NOT_FOUND, Result, ensure, require};
use crate::storage;
use crate::{context, image, lock, log};

const INPUT_PTX: u32 = 1;

fn load(module: Out<Handle>, start: *mut u8, log: &JitLog) -> Result {
    let context = context::current()?;
    require!(!start.is_null(), INVALID_VALUE, "the image is null");
    context.wait();
    // SAFETY: `cuModuleLoadData` asks for a whole image, and a terminator after PTX.
    let image = unsafe { image::read(start, SETTINGS.capability(context.device)) };
    module.set(Module::load(context, image.map_err(|rejection| log.report(rejection))?)?)
}

fn current_module(handle: Handle) -> Result<Arc<Module>> {
    let module = MODULES.get(handle)?;
    module.context.require_current("module").map(|()| module)
}

fn symbol(name: Text) -> String {
    let name = name.get();
    log::note("symbol", || Some(&name));
    name
}

entry_points! {
    fn cuModuleLoadData(module: Out<Handle>, image: *mut u8) {
        load(module, image, &JitLog::default())
    }

    fn cuModuleLoadDataEx(
        module: Out<Handle>,
        image: *mut u8,
        numOptions: u32,
        options: *mut u32,
        optionValues: *mut usize,
    ) {
        // SAFETY: the arrays have `numOptions` entries, and the log ends with this call.
        load(module, image, &unsafe { JitLog::from_options(numOptions, options, optionValues) }?)
    }

    fn cuModuleUnload(hmod: Handle) {
        let module = current_module(hmod)?;
        module.unload()?;
        MODULES.remove(hmod);
        module.context.wait();
        Ok(())
    }

    fn cuModuleGetFunction(hfunc: Out<Handle>, hmod: Handle, name: Text) {
        let name = symbol(name);
        hfunc.set(*current_module(hmod)?.kernels.get(&name).ok_or(NOT_FOUND)?)
    }

    fn cuModuleGetGlobal_v2(dptr: OptionalOut<Address>, bytes: OptionalOut<usize>, hmod: Handle, name: Text) {
        let name = symbol(name);
        let (address, size) = *current_module(hmod)?.symbols.variables.get(&name).ok_or(NOT_FOUND)?;
        dptr.set(address)?;
        bytes.set(size)
    }

    fn cuLinkCreate_v2(numOptions: u32, options: *mut u32, optionValues: *mut usize, stateOut: Out<Handle>) {
        let context = context::current()?;
        // SAFETY: the arrays have `numOptions` entries, and `cuda.h` has the values outlive the link state.
        let log = unsafe { JitLog::from_options(numOptions, options, optionValues) }?;
        stateOut.set(
            LINKS
                .insert(new_handle(), Link { context, log, sources: Vec::new().into(), output: None.into() }),
        )
    }

    fn cuLinkAddData_v2(
        state: Handle,
        inputType: u32,
        data: *mut u8,
        size: usize,
        name: *mut u8,
        numOptions: u32,
        options: *mut u32,
        optionValues: *mut usize,
    ) {
        let link = LINKS.get(state)?;
        link.context.require_current("link state")?;
        ensure!(inputType == INPUT_PTX, NOT_SUPPORTED);
        require!(!data.is_null() && size > 0, INVALID_VALUE, "the input is null or empty");
        // SAFETY: the caller gave `size` bytes, and arrays of `numOptions` entries.
        let (bytes, _) = unsafe {
            (std::slice::from_raw_parts(data, size), JitLog::from_options(numOptions, options, optionValues)?)
        };
        let text = bytes.split(|byte| *byte == 0).next().unwrap_or_default();
        // SAFETY: `cuda.h` asks for a terminator, which callers often leave out of the size.
        let is_terminated = text.len() < size || unsafe { *data.add(size) } == 0;
        require!(is_terminated, INVALID_VALUE, "PTX must end in a NUL");
        let source = String::from_utf8_lossy(text).into_owned();
        let capability = SETTINGS.capability(link.context.device);
        image::compile(&source, capability).map_err(|rejection| link.log.report(rejection))?;
        lock(&link.sources).push(source);
        Ok(())
    }

    fn cuLinkComplete(state: Handle, cubinOut: Out<usize>, sizeOut: OptionalOut<usize>) {
        let link = LINKS.get(state)?;
        link.context.require_current("link state")?;
        let sources = lock(&link.sources);
        let capability = SETTINGS.capability(link.context.device);
        image::link(sources.iter().map(String::as_str), capability)
            .map_err(|rejection| link.log.report(rejection))?;
        let packed = image::pack(&sources);
        // The storage is overwritten when the link state goes, so a late use of it fails.
        let output = storage::allocate(packed.len())?;
        // SAFETY: the storage has just that size.
        unsafe { (output.start as *mut u8).copy_from_nonoverlapping(packed.as_ptr(), packed.len()) };
        cubinOut.set(lock(&link.output).insert(output).start)?;
        sizeOut.set(packed.len())
    }

    fn cuLinkDestroy(state: Handle) {
        LINKS.get(state).map(|_| LINKS.remove(state))
    }
}
