//! Kernels and functions. Of a body, only the braces, the opcodes and the names used are checked.

use super::data;
use super::tokens::Tokens;
use crate::image::{Kernel, Result};

/// The double allocates no registers, so every kernel in PTX is said to need this many.
const REGISTERS: u32 = 32;

const OPCODES: &str = "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra brev \
    brkpt brx call clz cnot copysign cos cp createpolicy cvt cvta discard div dp2a dp4a elect ex2 exit fence fma fns \
    getctarank griddepcontrol isspacep istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier \
    membar min mma mov movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp \
    red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st stackrestore stacksave \
    stmatrix sub subc suld suq sured sust szext tanh tensormap testp tex tld4 trap txq vabsdiff vadd vmad \
    vmax vmin vote vset vshl vshr vsub wgmma wmma xor";

/// Reads what follows `.entry`, up to the body.
pub fn kernel<'a>(tokens: &mut Tokens<'a>) -> Result<(&'a str, Kernel)> {
    let name = tokens.name()?;
    let mut kernel = Kernel { name: name.into(), registers: REGISTERS, ..Kernel::default() };
    let mut end = 0usize;
    if tokens.eat("(") {
        while !tokens.eat(")") {
            tokens.expect(".param")?;
            let parameter = data::declaration(tokens)?;
            let start = end.next_multiple_of(parameter.alignment);
            end = start + parameter.size;
            kernel.parameters.push(start..end);
            tokens.eat(",");
        }
    }
    while tokens.peek().starts_with('.') {
        match tokens.next()? {
            ".maxntid" => kernel.max_threads = Some(sizes(tokens)?.into_iter().fold(1, u32::saturating_mul)),
            ".reqntid" => kernel.required_block = Some(sizes(tokens)?),
            ".pragma" => tokens.skip_past(";")?,
            _ => _ = sizes(tokens)?,
        }
    }
    Ok((name, kernel))
}

fn sizes(tokens: &mut Tokens) -> Result<[u32; 3]> {
    let mut sizes = [1; 3];
    for size in &mut sizes {
        if tokens.peek().starts_with(|first: char| first.is_ascii_digit()) {
            *size = tokens.number()? as u32;
            tokens.eat(",");
        }
    }
    Ok(sizes)
}

/// Reads what follows `.func`, up to the body, and returns the name.
pub fn function<'a>(tokens: &mut Tokens<'a>) -> Result<&'a str> {
    if tokens.eat("(") {
        tokens.skip_past(")")?;
    }
    let name = tokens.name()?;
    if tokens.eat("(") {
        tokens.skip_past(")")?;
    }
    tokens.eat(".noreturn");
    Ok(name)
}

/// Reads a body, adds its operands to `used`, and returns the bytes of shared memory that it declares.
pub fn body<'a>(tokens: &mut Tokens<'a>, used: &mut Vec<&'a str>) -> Result<usize> {
    tokens.expect("{")?;
    let mut shared = 0usize;
    while !tokens.eat("}") {
        match tokens.peek() {
            "{" => shared += body(tokens, used)?,
            ".loc" => tokens.skip_line(),
            ".shared" => {
                let variable = data::declaration(tokens)?;
                shared = shared.next_multiple_of(variable.alignment) + variable.size;
                tokens.expect(";")?;
            }
            directive if directive.starts_with('.') => tokens.skip_past(";")?,
            _ => instruction(tokens, used)?,
        }
    }
    Ok(shared)
}

fn instruction<'a>(tokens: &mut Tokens<'a>, used: &mut Vec<&'a str>) -> Result<()> {
    if tokens.eat("@") {
        tokens.eat("!");
        tokens.name()?;
    }
    let word = tokens.name()?;
    let opcode = word.split('.').next().unwrap_or(word);
    if opcode == word && tokens.eat(":") {
        return Ok(());
    }
    if !OPCODES.split(' ').any(|known| known == opcode) {
        return Err(tokens.error(&format!("Not a name of any known instruction: '{opcode}'")));
    }
    while !tokens.eat(";") {
        used.push(tokens.next()?);
    }
    Ok(())
}
