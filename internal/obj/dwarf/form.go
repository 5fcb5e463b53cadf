package dwarf

import "github.com/perfrep/perfrep/internal/obj/binread"

// A form is the way in which a value is encoded (DW_FORM_*).
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formIndirect      form = 0x16
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
	formLLVMAddrxPlus form = 0x2001 // DW_FORM_LLVM_addrx_offset
)

// An encoding is what the sizes of forms depend on.
type encoding struct{ version, addressSize, offsetSize int }

// variable is the size of forms whose values must be read to be skipped.
const variable = -1

func (e encoding) sizeOf(f form) int {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSup8, formRefSig8:
		return 8
	case formData16:
		return 16
	case formAddr:
		return e.addressSize
	case formRefAddr:
		if e.version == 2 {
			return e.addressSize
		}
		return e.offsetSize
	case formStrp, formSecOffset, formStrpSup, formLineStrp, formGNURefAlt, formGNUStrpAlt:
		return e.offsetSize
	}
	return variable
}

// A value is an attribute as it is stored. For a string that is stored in
// place, n is its position. The zero value is an absent attribute.
type value struct {
	n    uint64
	form form
}

func (v value) present() bool { return v.form != 0 }

// read reads a value of a form whose size is as sizeOf says.
func (e encoding) read(r *binread.Reader, f form, size int) value {
	switch {
	case size > 0 && size <= 8:
		return value{r.Uint(size), f}
	case size != variable:
		r.Bytes(uint64(size))
		return value{0, f}
	}
	v := value{uint64(r.Pos), f}
	switch f {
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		v.n = r.ULEB()
	case formSdata:
		v.n = uint64(r.SLEB())
	case formLLVMAddrxPlus:
		v.n = r.ULEB()<<32 | r.Uint(4)
	case formString:
		r.CString()
	case formBlock, formExprloc:
		r.Bytes(r.ULEB())
	case formBlock1:
		r.Bytes(r.Uint(1))
	case formBlock2:
		r.Bytes(r.Uint(2))
	case formBlock4:
		r.Bytes(r.Uint(4))
	case formIndirect:
		if f = form(r.ULEB()); f != formIndirect {
			return e.read(r, f, e.sizeOf(f))
		}
		r.Fail()
	default:
		r.Fail()
	}
	return v
}
