use crate::abi::{Address, Handle};
use crate::transfer::Order::{On, Synchronous};
use crate::transfer::Space::{Device, Host, Peer, Unified};
use crate::transfer::{copy_bytes, fill};

entry_points! {
    fn cuMemcpy(dst: Address, src: Address, ByteCount: usize) {
        copy_bytes(Unified.at(dst), Unified.at(src), ByteCount, Synchronous)
    }

    fn cuMemcpyAsync(dst: Address, src: Address, ByteCount: usize, hStream: Handle) {
        copy_bytes(Unified.at(dst), Unified.at(src), ByteCount, On(hStream))
    }

    fn cuMemcpyHtoD_v2(dstDevice: Address, srcHost: Address, ByteCount: usize) {
        copy_bytes(Device.at(dstDevice), Host.at(srcHost), ByteCount, Synchronous)
    }

    fn cuMemcpyHtoDAsync_v2(dstDevice: Address, srcHost: Address, ByteCount: usize, hStream: Handle) {
        copy_bytes(Device.at(dstDevice), Host.at(srcHost), ByteCount, On(hStream))
    }

    fn cuMemcpyDtoH_v2(dstHost: Address, srcDevice: Address, ByteCount: usize) {
        copy_bytes(Host.at(dstHost), Device.at(srcDevice), ByteCount, Synchronous)
    }

    fn cuMemcpyDtoHAsync_v2(dstHost: Address, srcDevice: Address, ByteCount: usize, hStream: Handle) {
        copy_bytes(Host.at(dstHost), Device.at(srcDevice), ByteCount, On(hStream))
    }

    fn cuMemcpyDtoD_v2(dstDevice: Address, srcDevice: Address, ByteCount: usize) {
        copy_bytes(Device.at(dstDevice), Device.at(srcDevice), ByteCount, Synchronous)
    }

    fn cuMemcpyDtoDAsync_v2(dstDevice: Address, srcDevice: Address, ByteCount: usize, hStream: Handle) {
        copy_bytes(Device.at(dstDevice), Device.at(srcDevice), ByteCount, On(hStream))
    }

    fn cuMemcpyPeer(
        dstDevice: Address,
        dstContext: Handle,
        srcDevice: Address,
        srcContext: Handle,
        ByteCount: usize,
    ) {
        copy_bytes(Peer(dstContext).at(dstDevice), Peer(srcContext).at(srcDevice), ByteCount, Synchronous)
    }

    fn cuMemcpyPeerAsync(
        dstDevice: Address,
        dstContext: Handle,
        srcDevice: Address,
        srcContext: Handle,
        ByteCount: usize,
        hStream: Handle,
    ) {
        copy_bytes(Peer(dstContext).at(dstDevice), Peer(srcContext).at(srcDevice), ByteCount, On(hStream))
    }

    fn cuMemsetD8_v2(dstDevice: Address, uc: u8, N: usize) {
        fill(dstDevice, 0, uc.to_le_bytes(), [N, 1], Synchronous)
    }

    fn cuMemsetD8Async(dstDevice: Address, uc: u8, N: usize, hStream: Handle) {
        fill(dstDevice, 0, uc.to_le_bytes(), [N, 1], On(hStream))
    }

    fn cuMemsetD2D8Async(
        dstDevice: Address,
        dstPitch: usize,
        uc: u8,
        Width: usize,
        Height: usize,
        hStream: Handle,
    ) {
        fill(dstDevice, dstPitch, uc.to_le_bytes(), [Width, Height], On(hStream))
    }

    fn cuMemsetD16_v2(dstDevice: Address, us: u16, N: usize) {
        fill(dstDevice, 0, us.to_le_bytes(), [N, 1], Synchronous)
    }

    fn cuMemsetD16Async(dstDevice: Address, us: u16, N: usize, hStream: Handle) {
        fill(dstDevice, 0, us.to_le_bytes(), [N, 1], On(hStream))
    }

    fn cuMemsetD2D16Async(
        dstDevice: Address,
        dstPitch: usize,
        us: u16,
        Width: usize,
        Height: usize,
        hStream: Handle,
    ) {
        fill(dstDevice, dstPitch, us.to_le_bytes(), [Width, Height], On(hStream))
    }

    fn cuMemsetD32_v2(dstDevice: Address, ui: u32, N: usize) {
        fill(dstDevice, 0, ui.to_le_bytes(), [N, 1], Synchronous)
    }

    fn cuMemsetD32Async(dstDevice: Address, ui: u32, N: usize, hStream: Handle) {
        fill(dstDevice, 0, ui.to_le_bytes(), [N, 1], On(hStream))
    }

    fn cuMemsetD2D32Async(
        dstDevice: Address,
        dstPitch: usize,
        ui: u32,
        Width: usize,
        Height: usize,
        hStream: Handle,
    ) {
        fill(dstDevice, dstPitch, ui.to_le_bytes(), [Width, Height], On(hStream))
    }
}
