//go:build !linux

package resolve

func (img *image) status() status {
	if img.file == nil {
		return status{}
	}
	return status{modified: img.file.Info.ModTime()}
}
