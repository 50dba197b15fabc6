use crate::image::{Image, Pointer, Result, link};
use crate::status::{INVALID_PTX, UNSUPPORTED_PTX_VERSION};

fn linked(bodies: &[&str]) -> Result<Image> {
    let sources: Vec<_> = bodies.iter().map(|body| format!(".version 8.0\n.target sm_80\n{body}")).collect();
    link(sources.iter().map(String::as_str), 90)
}

#[test]
fn variables_get_their_values_and_pointers() {
    let image = linked(&[".global .s16 a[3] = {-2, 0x10}; /* ; */ .const .f32 b = 0f3F800000;
         .global .u64 c[] = {7, generic(a)+2};"]);
    let [a, b, c] = &image.unwrap().variables[..] else { panic!("three variables") };
    assert_eq!((a.size, &a.bytes[..]), (6, &[0xfe, 0xff, 0x10, 0][..]));
    assert_eq!(b.bytes, 1f32.to_le_bytes());
    assert_eq!((c.size, &c.pointers[..]), (16, &[Pointer { offset: 8, target: "a".into(), addend: 2 }][..]));
}

#[test]
fn a_kernel_gets_its_layout_and_limits() {
    let image = linked(&[".shared .b8 used[96]; .shared .b8 unused[8]; .extern .shared .b8 dynamic[];
         .visible .entry k(.param .u8 a, .param .align 16 .b8 b[20], .param .u32 .ptr.global.align 64 c)
         .maxntid 64, 2 { .shared .u32 own[2]; start: @!%p0 mov.u64 %rd0, used; mov.u64 %rd0, dynamic; ret; }"]);
    let kernel = &image.unwrap().kernels[0];
    assert_eq!(kernel.parameters, [0..1, 16..36, 36..40]);
    assert_eq!((kernel.max_threads, kernel.shared), (Some(128), 104));
}

#[test]
fn bad_text_is_rejected_with_its_line() {
    for body in ["nonsense", ".entry k() { frobnicate; }", ".entry k() { ret;", ".global .u8 a[1] = {1, 2};"]
    {
        let rejection = linked(&[body]).unwrap_err();
        assert_eq!(rejection.code, INVALID_PTX);
        assert!(rejection.log.contains("line 3"), "{}", rejection.log);
    }
    assert_eq!(link([".version 99.0 .target sm_80"], 90).unwrap_err().code, UNSUPPORTED_PTX_VERSION);
    assert_eq!(link([".version 8.0 .target sm_100"], 90).unwrap_err().code, INVALID_PTX);
}

#[test]
fn each_symbol_needs_one_definition() {
    let caller = ".extern .func f(); .extern .func never_called(); .visible .entry k() { call.uni f, (); }";
    let (strong, weak) = (".visible .func f() { ret; }", ".weak .func f() { ret; }");
    assert_eq!(linked(&[caller, weak, strong, weak]).unwrap().kernels.len(), 1);
    assert!(linked(&[caller, ".func f() { ret; }"]).unwrap_err().log.contains("Undefined reference to 'f'"));
    assert!(linked(&[caller, strong, strong]).unwrap_err().log.contains("Multiple definition of 'f'"));
}
