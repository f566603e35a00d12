// Builds the page from top to bottom.

startTheme();
showOverview();
showFindings();
showNotices();
showTests();
showTimeline();
showCharts();
byId('unstarted').remove();
