from annotator.exchange.exporting import Export, ExportRequest


def export_of(project, **choices):
    return Export(None, project, ExportRequest(**choices))


def export_text(project, **choices):
    return b"".join(export_of(project, **choices).download().content).decode()
