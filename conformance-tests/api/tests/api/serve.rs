//! The errors of `olServe`, which otherwise never returns. The tests of remote devices run it as `offload serve`.

use offload_api_tests::process::{set_variable, stderr_of};
use offload_api_tests::*;

fn serve(transport: ol_transport_t) -> Result {
    // SAFETY: the argument is a number.
    unsafe { ol!(olServe(transport)) }
}

#[apply(case)]
fn an_unknown_transport_is_refused_with_or_without_init() -> Outcome {
    serve(OL_TRANSPORT_LAST).refused(OL_ERRC_INVALID_ENUMERATION);
    init()?;
    serve(OL_TRANSPORT_FORCE_UINT32).refused(OL_ERRC_INVALID_ENUMERATION);
    Ok(shut_down()?)
}

#[apply(case)]
fn a_process_with_no_client_is_refused_and_goes_on_working() -> Outcome {
    let streams = || ["0", "1", "2"].map(|number| std::fs::read_link(format!("/proc/self/fd/{number}")).ok());
    let before = streams();
    serve(OL_TRANSPORT_LOCAL).refused(OL_ERRC_BACKEND_FAILURE);
    assert_eq!(streams(), before);
    assert_eq!(Fixture::start()?.upload(&sample(8))?.read::<u8>()?, sample(8));
    Ok(shut_down()?)
}

#[apply(case)]
fn the_twin_says_where_it_was_called_and_both_are_traced() -> Outcome {
    set_variable("OFFLOAD_TRACE", "1");
    init()?;
    let mut location = crate::sweep::LOCATION;
    let trace = stderr_of(|| {
        serve(OL_TRANSPORT_LOCAL).refused(OL_ERRC_BACKEND_FAILURE);
        // SAFETY: the location's texts are static.
        let twin = unsafe { ol!(olServeWithCodeLoc(OL_TRANSPORT_LOCAL, &raw mut location)) };
        twin.refused(OL_ERRC_BACKEND_FAILURE).mentions(&["somewhere/caller.c", "4711"]);
        Ok(())
    })?;
    assert_eq!(
        trace.matches(".Transport = OL_TRANSPORT_LOCAL)-> OL_ERRC_BACKEND_FAILURE").count(),
        2,
        "{trace}"
    );
    Ok(shut_down()?)
}
